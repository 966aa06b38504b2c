# The params.yaml that the starter was trained with. docs/starter.md has the commands.

index: {datasets: [folder]}
split: {benchmark: default, frames: 1}
demo: {seed: 0, cameras: 4, sessions: 3, frames: 8}
crop: {size: 88, margin: 2.72}   # the middle 84 pixels, which the view takes, are 2.6 times the face
depth: {source: mesh}
check: {most_lost: 0.5}   # a way is four pictures

compare:
  meta: [starter]
  baselines: [starter]
  external: []
  shots: [1]
  folds: [1]
  seeds: [0]

episode: {attack_ways: 1, same_domain: true}   # one session: one camera, one room, one size of face

network:
  starter:
    name: dinov2
    views: [{size: 84, shrink: 1, layers: [7, 8, 9]}]
pretrain:
  starter: {steps: 1500, batch: 512, rate: 1e-3, weight_penalty: 8e-3, validations: 4}
meta_train:
  starter:
    {tasks: 3200, batch: 32, queries: 2, mixed_shots: [0, 0, 1, 2], inner_steps: 5, inner_rate: 0.1, outer_rate: 1e-4,
     weight_penalty: 8e-3, validation_tasks: 300}

evaluate:
  {tasks: 300, validation_tasks: 1000, queries: 2, inner_steps: 20, fine_tune_rates: [0.05, 0.15, 0.5],
   threshold: midpoint, seed: 0}
report: {faces: false}
