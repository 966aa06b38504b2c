# The pipeline. A stage reruns when its data, its settings or a folder of code that it lists changes.
# `${item}` passes a matrix cell on as options, such as `--method dr --fold 1`.
# `meta` is what a stage's pod asks of a cluster; changing it reruns nothing. With `on_demand`, the pod fetches
# shards only as `Shards` reads them.
stages:
  demo:  # the synthetic corpus, when that is the dataset
    cmd: python -m components.demo
    deps: [components/demo.py, metafas/errors.py, metafas/runtime, metafas/settings, metafas/records,
      metafas/datasets, metafas/faces, metafas/synthetic]
    params: [index.datasets, demo]
    outs: [outputs/demo]
    meta: {resources: {cpu: 2, memory: 2Gi}}

  index:  # raw data is never a dependency, so it stays out of git and the cache; this stage lists its digests
    cmd: python -m components.index
    always_changed: true
    deps: [outputs/demo, components/index.py]
    params: [index]
    outs: [{outputs/index: {persist: true}}]
    meta: &small {resources: {cpu: 1, memory: 2Gi}, on_demand: true}

  split:
    cmd: python -m components.split
    deps: [outputs/index,
      components/split.py, metafas/errors.py, metafas/runtime, metafas/settings, metafas/records,
      metafas/datasets, metafas/splits]
    params: [split]
    outs: [outputs/split, outputs/notes]
    meta: *small

  crop:
    cmd: python -m components.crop
    deps: [outputs/demo, outputs/split,
      components/crop.py, metafas/errors.py, metafas/runtime, metafas/settings, metafas/records,
      metafas/faces, metafas/synthetic]
    params: [crop]
    outs: [outputs/crop]
    meta: &per_file {resources: {cpu: 4, memory: 4Gi}, on_demand: true, divisible: true}

  depth:
    cmd: python -m components.depth
    deps: [outputs/demo, outputs/split, outputs/crop, outputs/index/prnet.txt,
      components/depth.py, metafas/errors.py, metafas/runtime, metafas/settings, metafas/records,
      metafas/faces, metafas/depth, metafas/learning/engine/compute.py]
    params: [depth]
    outs: [outputs/depth]
    meta: *per_file

  check:  # its output never changes: training waits for it, but does not rerun when it does
    cmd: python -m components.check
    deps: [outputs/split, outputs/crop,
      components/check.py, metafas/errors.py, metafas/runtime, metafas/settings, metafas/records,
      metafas/datasets, metafas/splits, metafas/faces, metafas/episodes]
    params: [check, compare, episode, network, meta_train, evaluate.queries, split]
    outs: [outputs/check]
    meta: *small

  # Every cell of a matrix has the same dependencies, but methods need different things. These two stages write what
  # each one needs, or nothing. DVC compares content, so where that stays the same, the rerun stops here.
  inputs:  # crops of its own, depth labels, a starter's weights, and the digests of your code in custom/
    matrix: &methods {method: "${compare.baselines}"}
    cmd: python -m components.inputs ${item}
    deps: [outputs/demo, outputs/split, outputs/crop, outputs/depth, outputs/check, outputs/index/prnet.txt, custom,
      components/inputs.py, components/crop.py, components/depth.py, metafas/errors.py, metafas/runtime,
      metafas/settings, metafas/records, metafas/faces, metafas/synthetic, metafas/depth, metafas/episodes,
      metafas/measures, metafas/models, metafas/learning/engine/compute.py, metafas/detector]
    params: [depth, "network.${item.method}"]
    outs: ["outputs/inputs/${item.method}"]
    meta: {resources: {cpu: 4, memory: 4Gi}, on_demand: true}

  features:  # of a frozen backbone
    matrix: *methods
    cmd: python -m components.features ${item}
    deps: [outputs/crop, "outputs/inputs/${item.method}",
      components/features.py, metafas/errors.py, metafas/runtime, metafas/settings, metafas/records,
      metafas/episodes, metafas/models, metafas/learning/engine/compute.py, metafas/learning/features.py]
    params: ["network.${item.method}"]
    outs: ["outputs/features/${item.method}"]
    meta: &gpu {resources: {cpu: 4, memory: 8Gi, gpu: 1}, on_demand: true}

  pretrain:  # `start` is what meta-training starts from: these weights, or for a built-in classifier, random ones
    matrix: {method: "${compare.baselines}", fold: "${compare.folds}", seed: "${compare.seeds}"}
    cmd: python -m components.pretrain ${item}
    deps: [outputs/split, outputs/crop, "outputs/features/${item.method}", "outputs/inputs/${item.method}",
      components/pretrain.py, components/cell.py, metafas/errors.py, metafas/runtime, metafas/settings,
      metafas/records, metafas/episodes, metafas/measures, metafas/models,
      metafas/learning/engine, metafas/learning/supervised.py, metafas/learning/ridge.py, metafas/learning/step_sizes.py,
      metafas/learning/forgetting.py]
    params: ["network.${item.method}", "pretrain.${item.method}"]
    outs: ["outputs/pretrain/${item.method}-fold${item.fold}-seed${item.seed}",
      "outputs/start/${item.method}-fold${item.fold}-seed${item.seed}"]
    meta: *gpu

  meta_train:
    matrix: &meta_learners
      {method: "${compare.meta}", shots: "${compare.shots}", fold: "${compare.folds}", seed: "${compare.seeds}"}
    cmd: python -m components.meta_train ${item}
    deps: [outputs/split, outputs/crop, "outputs/features/${item.method}", "outputs/inputs/${item.method}",
      "outputs/start/${item.method}-fold${item.fold}-seed${item.seed}",
      components/meta_train.py, components/cell.py, metafas/errors.py, metafas/runtime, metafas/settings,
      metafas/records, metafas/episodes, metafas/measures, metafas/models, metafas/learning]
    params: [episode, "network.${item.method}", "meta_train.${item.method}"]
    outs: ["outputs/meta_train/${item.method}-${item.shots}shot-fold${item.fold}-seed${item.seed}"]
    meta: *gpu

  evaluate:
    matrix: *meta_learners
    cmd: python -m components.evaluate ${item}
    deps: [outputs/split, outputs/crop, "outputs/features/${item.method}", "outputs/inputs/${item.method}",
      "outputs/meta_train/${item.method}-${item.shots}shot-fold${item.fold}-seed${item.seed}",
      components/evaluate.py, components/cell.py, metafas/errors.py, metafas/runtime, metafas/settings,
      metafas/records, metafas/episodes, metafas/measures, metafas/models, metafas/learning, metafas/evaluation]
    params: [episode, evaluate.tasks, evaluate.validation_tasks, evaluate.queries, evaluate.seed, evaluate.threshold,
      evaluate.inner_steps]
    outs: ["outputs/evaluate/meta/${item.method}-${item.shots}shot-fold${item.fold}-seed${item.seed}"]
    meta: *gpu

  evaluate_baseline:  # the pre-trained network, fine-tuned on each episode's support
    matrix:
      {method: "${compare.baselines}", shots: "${compare.shots}", fold: "${compare.folds}", seed: "${compare.seeds}"}
    cmd: python -m components.evaluate_baseline ${item}
    deps: [outputs/split, outputs/crop, "outputs/features/${item.method}", "outputs/inputs/${item.method}",
      "outputs/pretrain/${item.method}-fold${item.fold}-seed${item.seed}",
      components/evaluate_baseline.py, components/cell.py, metafas/errors.py, metafas/runtime, metafas/settings,
      metafas/records, metafas/episodes, metafas/measures, metafas/models, metafas/learning, metafas/evaluation]
    params: [episode, evaluate]
    outs: ["outputs/evaluate/baseline/${item.method}-${item.shots}shot-fold${item.fold}-seed${item.seed}"]
    meta: *gpu

  evaluate_colour:  # a baseline that sees only colour statistics
    matrix: &tests {shots: "${compare.shots}", fold: "${compare.folds}"}
    cmd: python -m components.evaluate_colour ${item}
    deps: [outputs/split, outputs/crop, outputs/check,
      components/evaluate_colour.py, metafas/errors.py, metafas/runtime, metafas/settings, metafas/records,
      metafas/episodes, metafas/measures, metafas/evaluation]
    params: &test [episode, evaluate.tasks, evaluate.validation_tasks, evaluate.queries, evaluate.seed,
      evaluate.threshold]
    outs: ["outputs/evaluate/colour/${item.shots}shot-fold${item.fold}"]
    meta: *small

  episodes:  # the test episodes as a table, for other programs to score
    matrix: *tests
    cmd: python -m components.episodes ${item}
    deps: [outputs/split, outputs/crop, outputs/check,
      components/episodes.py, metafas/errors.py, metafas/runtime, metafas/settings, metafas/records,
      metafas/episodes, metafas/measures, metafas/evaluation]
    params: [episode, evaluate.tasks, evaluate.validation_tasks, evaluate.queries, evaluate.seed]
    outs: ["outputs/episodes/${item.shots}shot-fold${item.fold}"]
    meta: *small

  evaluate_external:  # the scores that those programs gave
    matrix: {method: "${compare.external}", shots: "${compare.shots}", fold: "${compare.folds}"}
    cmd: python -m components.evaluate_external ${item}
    deps: [outputs/split, outputs/crop, outputs/check, "external/${item.method}-${item.shots}shot-fold${item.fold}.csv",
      components/evaluate_external.py, metafas/errors.py, metafas/runtime, metafas/settings, metafas/records,
      metafas/episodes, metafas/measures, metafas/evaluation]
    params: *test
    outs: ["outputs/evaluate/external/${item.method}-${item.shots}shot-fold${item.fold}"]
    meta: *small

  detector:  # the one to deploy: the best on validation, or the starter if nothing clearly beats it
    cmd: python -m components.detector
    deps: [outputs/split, outputs/crop, outputs/inputs, outputs/features, outputs/evaluate,
      components/detector.py, metafas/errors.py, metafas/runtime, metafas/settings, metafas/records, metafas/faces,
      metafas/episodes, metafas/measures, metafas/models, metafas/learning, metafas/evaluation, metafas/detector]
    params: [compare, network, pretrain]
    outs: [outputs/detector]
    meta: {resources: {cpu: 2, memory: 4Gi}, on_demand: true}

  report:
    cmd: python -m components.report
    deps: [outputs/split, outputs/crop, outputs/depth, outputs/notes, outputs/evaluate, outputs/detector/meta.json,
      components/report.py, metafas/errors.py, metafas/runtime, metafas/settings, metafas/records,
      metafas/faces, metafas/episodes, metafas/measures, metafas/evaluation, metafas/paper, metafas/report]
    params: [split, crop, depth, check, compare, episode, network, pretrain, meta_train, evaluate, report]
    outs: [outputs/report]
    meta: {resources: {cpu: 1, memory: 2Gi}, on_demand: true, page: outputs/report/index.html}

metrics: [outputs/report/metrics]
plots:
  - outputs/report/results.csv: {template: bar_horizontal, x: acer, y: result, title: Test ACER (%)}
  - outputs/report/curves: {x: step, y: validation_error, y_label: validation error (%)}
