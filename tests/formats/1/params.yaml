# docs/settings.md explains every key. The defaults are sized for two processor cores;
# `metafas init --benchmark` writes the paper's instead.

index:
  datasets: [demo]        # their roots go in machine.yaml

split:
  benchmark: demo         # default suits any data
  frames: 6               # evenly spaced, from each video; or all

demo: {seed: 0, cameras: 4, sessions: 3, frames: 8}   # the synthetic corpus

crop:
  size: 32                # pixels; a depth label's side is an eighth of this
  margin: 1.4             # the crop's side over the face's

depth:
  source: mesh            # or prnet, whose folder goes in machine.yaml

check:
  most_lost: 0.25         # of any way, to unreadable files and frames without a face

compare:                  # every combination is trained and tested
  meta: {depth: [dr], classifier: [cs], backbone: [], custom: []}        # Meta-FAS-DR and Meta-FAS-CS
  baselines: {depth: [dr], classifier: [cs], backbone: [], custom: []}   # pre-trained, then fine-tuned
  external: []            # other programs' scores
  shots: [1, 5]
  folds: [1]
  seeds: [0]              # of training

episode:
  attack_ways: 4          # beside one live way; fewer if the data has fewer

network:
  dr: {name: depthnet, width: 4}
  cs: {name: resnet10, width: 8}
  fas_td_sf: {name: depthnet, width: 8}
  alexnet: {name: alexnet, width: 8}
  resnet18: {name: resnet18, width: 8}
  resnet50: {name: resnet50, width: 8}

pretrain:                 # batch is in pictures
  dr: {steps: 400, batch: 32, rate: 3e-3}
  cs: {steps: 400, batch: 32, rate: 3e-3}
  fas_td_sf: {steps: 400, batch: 32, rate: 3e-3}
  alexnet: {steps: 400, batch: 32, rate: 1e-3}
  resnet18: {steps: 400, batch: 32, rate: 3e-3}
  resnet50: {steps: 400, batch: 32, rate: 1e-3}

meta_train:               # batch is in tasks, and queries are per way
  dr: {tasks: 240, batch: 4, queries: 5, inner_steps: 2, inner_rate: 0.01, outer_rate: 1e-3}
  cs: {tasks: 1200, batch: 2, queries: 5, inner_steps: 2, inner_rate: 0.01, outer_rate: 5e-4}

evaluate:
  tasks: 50               # test episodes
  validation_tasks: 16    # episodes that fit the threshold
  queries: 10             # per way
  inner_steps: 20
  fine_tune_rates: [0.001, 0.004, 0.016]   # the baselines use the best on validation
  threshold: midpoint     # from validation scores: midpoint or equal_error
  seed: 0

report:
  faces: false            # show crops of real people; the demo's are always shown
