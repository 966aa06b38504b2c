# The pipeline. A stage reruns when its data, its settings or the code that it imports changes.
# The lists of source files under `deps` follow the imports; in metafas's repository `make deps` rewrites them.
# `meta` is for clusters: what a stage's pod asks for, and whether pods can share its files. Changing it reruns nothing.

stages:
  demo:
    cmd: python -m components.demo
    params: [index.datasets, demo]
    outs: [outputs/demo]
    meta: {resources: {cpu: 2, memory: 2Gi}}
    deps: [
      components/__init__.py, components/demo.py, components/stage.py, metafas/__init__.py, metafas/collector.py,
      metafas/data/__init__.py, metafas/data/demo/__init__.py, metafas/data/demo/attacks.py,
      metafas/data/demo/corpus.py, metafas/data/demo/scenes.py, metafas/data/entries.py, metafas/data/groups.py,
      metafas/data/labels.py, metafas/data/readers/__init__.py, metafas/data/readers/layout.py,
      metafas/data/readers/oulu_npu.py, metafas/data/readers/walk.py, metafas/errors.py, metafas/faces/__init__.py,
      metafas/faces/media.py, metafas/progress.py, metafas/settings/__init__.py, metafas/settings/check.py,
      metafas/settings/compare.py, metafas/settings/crop.py, metafas/settings/demo.py, metafas/settings/depth.py,
      metafas/settings/episode.py, metafas/settings/evaluate.py, metafas/settings/index.py, metafas/settings/load.py,
      metafas/settings/machine.py, metafas/settings/meta_train.py, metafas/settings/network.py,
      metafas/settings/params.py, metafas/settings/pretrain.py, metafas/settings/report.py, metafas/settings/section.py,
      metafas/settings/split.py, metafas/storage/__init__.py, metafas/storage/outputs.py, metafas/storage/stamp.py,
      metafas/storage/tables.py, metafas/storage/user_tables.py,
    ]

  # Raw data is never a dependency, so that it stays out of git and the cache. This stage lists its digests.
  index:
    cmd: python -m components.index
    always_changed: true
    params: [index]
    outs:
      - outputs/index: {persist: true}
    meta: {resources: {cpu: 1, memory: 2Gi}}
    deps: [
      outputs/demo,
      components/__init__.py, components/index.py, components/stage.py, metafas/__init__.py, metafas/collector.py,
      metafas/data/__init__.py, metafas/data/benchmarks/__init__.py, metafas/data/benchmarks/catalogue.py,
      metafas/data/benchmarks/declared.py, metafas/data/benchmarks/default.py, metafas/data/benchmarks/demo.py,
      metafas/data/benchmarks/divide.py, metafas/data/benchmarks/fold.py, metafas/data/benchmarks/minicross.py,
      metafas/data/benchmarks/minioulu.py, metafas/data/benchmarks/minisurf.py, metafas/data/benchmarks/ocim.py,
      metafas/data/benchmarks/siw.py, metafas/data/digests.py, metafas/data/entries.py, metafas/data/groups.py,
      metafas/data/index.py, metafas/data/labels.py, metafas/data/parallel.py, metafas/data/placements.py,
      metafas/data/readers/__init__.py, metafas/data/readers/casia_fasd.py, metafas/data/readers/casia_surf.py,
      metafas/data/readers/catalogue.py, metafas/data/readers/folder.py, metafas/data/readers/folder_names.py,
      metafas/data/readers/layout.py, metafas/data/readers/manifest.py, metafas/data/readers/msu_mfsd.py,
      metafas/data/readers/msu_ussa.py, metafas/data/readers/oulu_npu.py, metafas/data/readers/replay_attack.py,
      metafas/data/readers/siw.py, metafas/data/readers/three_dmad.py, metafas/data/readers/walk.py,
      metafas/data/roots.py, metafas/data/subsets.py, metafas/errors.py, metafas/faces/__init__.py,
      metafas/faces/media.py, metafas/faces/prnet/__init__.py, metafas/faces/prnet/bundle.py,
      metafas/faces/prnet/folder.py, metafas/faces/prnet/layers.py, metafas/faces/prnet/table.py, metafas/progress.py,
      metafas/settings/__init__.py, metafas/settings/check.py, metafas/settings/compare.py, metafas/settings/crop.py,
      metafas/settings/demo.py, metafas/settings/depth.py, metafas/settings/episode.py, metafas/settings/evaluate.py,
      metafas/settings/index.py, metafas/settings/load.py, metafas/settings/machine.py, metafas/settings/meta_train.py,
      metafas/settings/network.py, metafas/settings/params.py, metafas/settings/pretrain.py, metafas/settings/report.py,
      metafas/settings/section.py, metafas/settings/split.py, metafas/storage/__init__.py, metafas/storage/outputs.py,
      metafas/storage/stamp.py, metafas/storage/tables.py, metafas/storage/user_tables.py, metafas/storage/whole.py,
      metafas/storage/work.py,
    ]

  split:
    cmd: python -m components.split
    params: [split]
    outs: [outputs/split, outputs/notes]
    meta: {resources: {cpu: 1, memory: 2Gi}}
    deps: [
      outputs/index,
      components/__init__.py, components/split.py, components/stage.py, metafas/__init__.py, metafas/collector.py,
      metafas/data/__init__.py, metafas/data/benchmarks/__init__.py, metafas/data/benchmarks/catalogue.py,
      metafas/data/benchmarks/declared.py, metafas/data/benchmarks/default.py, metafas/data/benchmarks/demo.py,
      metafas/data/benchmarks/divide.py, metafas/data/benchmarks/fold.py, metafas/data/benchmarks/minicross.py,
      metafas/data/benchmarks/minioulu.py, metafas/data/benchmarks/minisurf.py, metafas/data/benchmarks/ocim.py,
      metafas/data/benchmarks/siw.py, metafas/data/entries.py, metafas/data/groups.py, metafas/data/labels.py,
      metafas/data/placements.py, metafas/data/readers/__init__.py, metafas/data/readers/walk.py, metafas/data/split.py,
      metafas/data/subsets.py, metafas/errors.py, metafas/faces/__init__.py, metafas/faces/media.py,
      metafas/progress.py, metafas/settings/__init__.py, metafas/settings/load.py, metafas/settings/section.py,
      metafas/settings/split.py, metafas/storage/__init__.py, metafas/storage/outputs.py, metafas/storage/stamp.py,
      metafas/storage/tables.py, metafas/storage/user_tables.py,
    ]

  crop:
    cmd: python -m components.crop
    params: [crop]
    outs: [outputs/crop]
    meta: {resources: {cpu: 4, memory: 4Gi}, divisible: true}
    deps: [
      outputs/demo, outputs/split,
      components/__init__.py, components/crop.py, components/stage.py, metafas/__init__.py, metafas/collector.py,
      metafas/data/__init__.py, metafas/data/cropping.py, metafas/data/crops.py, metafas/data/entries.py,
      metafas/data/groups.py, metafas/data/labels.py, metafas/data/modalities.py, metafas/data/parallel.py,
      metafas/data/per_file.py, metafas/data/placements.py, metafas/data/roots.py, metafas/errors.py,
      metafas/faces/__init__.py, metafas/faces/annotations.py, metafas/faces/crop.py, metafas/faces/decode.py,
      metafas/faces/detect.py, metafas/faces/find.py, metafas/faces/landmarks.py, metafas/faces/media.py,
      metafas/faces/model_files.py, metafas/faces/recording.py, metafas/faces/squares.py, metafas/faces/tflite.py,
      metafas/faces/thumbnails.py, metafas/faces/video.py, metafas/progress.py, metafas/settings/__init__.py,
      metafas/settings/crop.py, metafas/settings/load.py, metafas/settings/machine.py, metafas/settings/section.py,
      metafas/storage/__init__.py, metafas/storage/outputs.py, metafas/storage/shards.py, metafas/storage/stamp.py,
      metafas/storage/tables.py, metafas/storage/user_tables.py, metafas/storage/whole.py, metafas/storage/work.py,
    ]

  depth:
    cmd: python -m components.depth
    params: [depth]
    outs: [outputs/depth]
    meta: {resources: {cpu: 4, memory: 4Gi}, divisible: true}
    deps: [
      outputs/demo, outputs/split, outputs/crop, outputs/index/prnet.txt,
      components/__init__.py, components/depth.py, components/stage.py, metafas/__init__.py, metafas/collector.py,
      metafas/data/__init__.py, metafas/data/crops.py, metafas/data/entries.py, metafas/data/groups.py,
      metafas/data/labelling.py, metafas/data/labels.py, metafas/data/modalities.py, metafas/data/parallel.py,
      metafas/data/per_file.py, metafas/data/placements.py, metafas/data/roots.py, metafas/errors.py,
      metafas/faces/__init__.py, metafas/faces/decode.py, metafas/faces/depth.py, metafas/faces/media.py,
      metafas/faces/model_files.py, metafas/faces/prnet/__init__.py, metafas/faces/prnet/bundle.py,
      metafas/faces/prnet/depth.py, metafas/faces/prnet/folder.py, metafas/faces/prnet/layers.py,
      metafas/faces/prnet/network.py, metafas/faces/prnet/table.py, metafas/faces/recording.py,
      metafas/faces/squares.py, metafas/faces/video.py, metafas/learn/__init__.py, metafas/learn/compute.py,
      metafas/progress.py, metafas/settings/__init__.py, metafas/settings/crop.py, metafas/settings/depth.py,
      metafas/settings/load.py, metafas/settings/machine.py, metafas/settings/section.py, metafas/storage/__init__.py,
      metafas/storage/outputs.py, metafas/storage/shards.py, metafas/storage/stamp.py, metafas/storage/tables.py,
      metafas/storage/user_tables.py, metafas/storage/whole.py, metafas/storage/work.py,
    ]

  # Its output never changes: training waits for it, but does not rerun when it does.
  check:
    cmd: python -m components.check
    params: [check, compare, episode, network, meta_train, evaluate.queries]
    outs: [outputs/check]
    meta: {resources: {cpu: 1, memory: 2Gi}}
    deps: [
      outputs/split, outputs/crop,
      components/__init__.py, components/check.py, components/stage.py, metafas/__init__.py, metafas/collector.py,
      metafas/data/__init__.py, metafas/data/benchmarks/__init__.py, metafas/data/benchmarks/catalogue.py,
      metafas/data/benchmarks/declared.py, metafas/data/benchmarks/default.py, metafas/data/benchmarks/demo.py,
      metafas/data/benchmarks/divide.py, metafas/data/benchmarks/fold.py, metafas/data/benchmarks/minicross.py,
      metafas/data/benchmarks/minioulu.py, metafas/data/benchmarks/minisurf.py, metafas/data/benchmarks/ocim.py,
      metafas/data/benchmarks/siw.py, metafas/data/copies.py, metafas/data/crops.py, metafas/data/entries.py,
      metafas/data/episodes.py, metafas/data/groups.py, metafas/data/held_out.py, metafas/data/labels.py,
      metafas/data/losses.py, metafas/data/placements.py, metafas/data/pool.py, metafas/data/readers/__init__.py,
      metafas/data/readers/walk.py, metafas/data/subsets.py, metafas/errors.py, metafas/faces/__init__.py,
      metafas/faces/media.py, metafas/faces/recording.py, metafas/faces/thumbnails.py, metafas/progress.py,
      metafas/settings/__init__.py, metafas/settings/check.py, metafas/settings/compare.py, metafas/settings/crop.py,
      metafas/settings/demo.py, metafas/settings/depth.py, metafas/settings/episode.py, metafas/settings/evaluate.py,
      metafas/settings/index.py, metafas/settings/load.py, metafas/settings/meta_train.py, metafas/settings/network.py,
      metafas/settings/params.py, metafas/settings/pretrain.py, metafas/settings/report.py, metafas/settings/section.py,
      metafas/settings/split.py, metafas/storage/__init__.py, metafas/storage/outputs.py, metafas/storage/shards.py,
      metafas/storage/stamp.py, metafas/storage/tables.py, metafas/storage/user_tables.py,
    ]

  features:
    matrix:
      method: ${compare.baselines.backbone}
    cmd: python -m components.features --method ${item.method}
    params: ["network.${item.method}"]
    outs: ["outputs/features/${item.method}"]
    meta: {resources: {cpu: 4, memory: 8Gi, gpu: 1}}
    deps: [
      outputs/crop, outputs/check,
      components/__init__.py, components/features.py, components/inputs.py, components/stage.py, metafas/__init__.py,
      metafas/collector.py, metafas/data/__init__.py, metafas/data/crops.py, metafas/data/episodes.py,
      metafas/data/groups.py, metafas/data/labels.py, metafas/data/parallel.py, metafas/data/placements.py,
      metafas/data/pool.py, metafas/errors.py, metafas/learn/__init__.py, metafas/learn/batches.py,
      metafas/learn/closed_forms.py, metafas/learn/compute.py, metafas/learn/learner.py, metafas/learn/passes.py,
      metafas/learn/speedups.py, metafas/models/__init__.py, metafas/models/backbone.py, metafas/models/dinov2.py,
      metafas/models/network.py, metafas/models/precision.py, metafas/progress.py, metafas/settings/__init__.py,
      metafas/settings/crop.py, metafas/settings/load.py, metafas/settings/machine.py, metafas/settings/network.py,
      metafas/settings/section.py, metafas/storage/__init__.py, metafas/storage/outputs.py, metafas/storage/shards.py,
      metafas/storage/stamp.py, metafas/storage/tables.py, metafas/storage/user_tables.py, metafas/training/__init__.py,
      metafas/training/features.py,
    ]

  # Training and evaluation have a matrix for each family of methods, since the families have different inputs.
  pretrain_depth:
    matrix:
      method: ${compare.baselines.depth}
      fold: ${compare.folds}
      seed: ${compare.seeds}
    cmd: python -m components.pretrain --method ${item.method} --fold ${item.fold} --seed ${item.seed}
    params: ["network.${item.method}", "pretrain.${item.method}"]
    outs: ["outputs/pretrain/${item.method}-fold${item.fold}-seed${item.seed}"]
    meta: {resources: {cpu: 4, memory: 8Gi, gpu: 1}}
    deps: [
      outputs/split, outputs/crop, outputs/check, outputs/depth,
      components/__init__.py, components/inputs.py, components/pretrain.py, components/stage.py, components/training.py,
      metafas/__init__.py, metafas/collector.py, metafas/data/__init__.py, metafas/data/crops.py,
      metafas/data/episodes.py, metafas/data/groups.py, metafas/data/labels.py, metafas/data/placements.py,
      metafas/data/pool.py, metafas/errors.py, metafas/evaluation/__init__.py, metafas/evaluation/curve.py,
      metafas/evaluation/rates.py, metafas/evaluation/scores.py, metafas/evaluation/thresholds.py,
      metafas/evaluation/trials.py, metafas/learn/__init__.py, metafas/learn/batches.py, metafas/learn/closed_forms.py,
      metafas/learn/compute.py, metafas/learn/learner.py, metafas/learn/outer_loop.py, metafas/learn/passes.py,
      metafas/learn/speedups.py, metafas/learn/step_sizes.py, metafas/learn/tuning.py, metafas/models/__init__.py,
      metafas/models/alexnet.py, metafas/models/backbone.py, metafas/models/classifier.py, metafas/models/custom.py,
      metafas/models/depth_network.py, metafas/models/depthnet.py, metafas/models/dinov2.py, metafas/models/factory.py,
      metafas/models/network.py, metafas/models/precision.py, metafas/models/resnet.py, metafas/models/stored.py,
      metafas/progress.py, metafas/settings/__init__.py, metafas/settings/crop.py, metafas/settings/load.py,
      metafas/settings/machine.py, metafas/settings/network.py, metafas/settings/pretrain.py,
      metafas/settings/section.py, metafas/storage/__init__.py, metafas/storage/outputs.py, metafas/storage/shards.py,
      metafas/storage/stamp.py, metafas/storage/tables.py, metafas/storage/user_tables.py, metafas/storage/whole.py,
      metafas/storage/work.py, metafas/training/__init__.py, metafas/training/pretrain.py, metafas/training/run.py,
    ]

  pretrain_classifier:
    matrix:
      method: ${compare.baselines.classifier}
      fold: ${compare.folds}
      seed: ${compare.seeds}
    cmd: python -m components.pretrain --method ${item.method} --fold ${item.fold} --seed ${item.seed}
    params: ["network.${item.method}", "pretrain.${item.method}"]
    outs: ["outputs/pretrain/${item.method}-fold${item.fold}-seed${item.seed}"]
    meta: {resources: {cpu: 4, memory: 8Gi, gpu: 1}}
    deps: [
      outputs/split, outputs/crop, outputs/check,
      components/__init__.py, components/inputs.py, components/pretrain.py, components/stage.py, components/training.py,
      metafas/__init__.py, metafas/collector.py, metafas/data/__init__.py, metafas/data/crops.py,
      metafas/data/episodes.py, metafas/data/groups.py, metafas/data/labels.py, metafas/data/placements.py,
      metafas/data/pool.py, metafas/errors.py, metafas/evaluation/__init__.py, metafas/evaluation/curve.py,
      metafas/evaluation/rates.py, metafas/evaluation/scores.py, metafas/evaluation/thresholds.py,
      metafas/evaluation/trials.py, metafas/learn/__init__.py, metafas/learn/batches.py, metafas/learn/closed_forms.py,
      metafas/learn/compute.py, metafas/learn/learner.py, metafas/learn/outer_loop.py, metafas/learn/passes.py,
      metafas/learn/speedups.py, metafas/learn/step_sizes.py, metafas/learn/tuning.py, metafas/models/__init__.py,
      metafas/models/alexnet.py, metafas/models/backbone.py, metafas/models/classifier.py, metafas/models/custom.py,
      metafas/models/depth_network.py, metafas/models/depthnet.py, metafas/models/dinov2.py, metafas/models/factory.py,
      metafas/models/network.py, metafas/models/precision.py, metafas/models/resnet.py, metafas/models/stored.py,
      metafas/progress.py, metafas/settings/__init__.py, metafas/settings/crop.py, metafas/settings/load.py,
      metafas/settings/machine.py, metafas/settings/network.py, metafas/settings/pretrain.py,
      metafas/settings/section.py, metafas/storage/__init__.py, metafas/storage/outputs.py, metafas/storage/shards.py,
      metafas/storage/stamp.py, metafas/storage/tables.py, metafas/storage/user_tables.py, metafas/storage/whole.py,
      metafas/storage/work.py, metafas/training/__init__.py, metafas/training/pretrain.py, metafas/training/run.py,
    ]

  pretrain_backbone:
    matrix:
      method: ${compare.baselines.backbone}
      fold: ${compare.folds}
      seed: ${compare.seeds}
    cmd: python -m components.pretrain --method ${item.method} --fold ${item.fold} --seed ${item.seed}
    params: ["network.${item.method}", "pretrain.${item.method}"]
    outs: ["outputs/pretrain/${item.method}-fold${item.fold}-seed${item.seed}"]
    meta: {resources: {cpu: 2, memory: 4Gi}}
    deps: [
      outputs/split, outputs/crop, outputs/check, "outputs/features/${item.method}",
      components/__init__.py, components/inputs.py, components/pretrain.py, components/stage.py, components/training.py,
      metafas/__init__.py, metafas/collector.py, metafas/data/__init__.py, metafas/data/crops.py,
      metafas/data/episodes.py, metafas/data/groups.py, metafas/data/labels.py, metafas/data/placements.py,
      metafas/data/pool.py, metafas/errors.py, metafas/evaluation/__init__.py, metafas/evaluation/curve.py,
      metafas/evaluation/rates.py, metafas/evaluation/scores.py, metafas/evaluation/thresholds.py,
      metafas/evaluation/trials.py, metafas/learn/__init__.py, metafas/learn/batches.py, metafas/learn/closed_forms.py,
      metafas/learn/compute.py, metafas/learn/learner.py, metafas/learn/outer_loop.py, metafas/learn/passes.py,
      metafas/learn/speedups.py, metafas/learn/step_sizes.py, metafas/learn/tuning.py, metafas/models/__init__.py,
      metafas/models/alexnet.py, metafas/models/backbone.py, metafas/models/classifier.py, metafas/models/custom.py,
      metafas/models/depth_network.py, metafas/models/depthnet.py, metafas/models/dinov2.py, metafas/models/factory.py,
      metafas/models/network.py, metafas/models/precision.py, metafas/models/resnet.py, metafas/models/stored.py,
      metafas/progress.py, metafas/settings/__init__.py, metafas/settings/crop.py, metafas/settings/load.py,
      metafas/settings/machine.py, metafas/settings/network.py, metafas/settings/pretrain.py,
      metafas/settings/section.py, metafas/storage/__init__.py, metafas/storage/outputs.py, metafas/storage/shards.py,
      metafas/storage/stamp.py, metafas/storage/tables.py, metafas/storage/user_tables.py, metafas/storage/whole.py,
      metafas/storage/work.py, metafas/training/__init__.py, metafas/training/pretrain.py, metafas/training/run.py,
    ]

  pretrain_custom:
    matrix:
      method: ${compare.baselines.custom}
      fold: ${compare.folds}
      seed: ${compare.seeds}
    cmd: python -m components.pretrain --method ${item.method} --fold ${item.fold} --seed ${item.seed}
    params: ["network.${item.method}", "pretrain.${item.method}"]
    outs: ["outputs/pretrain/${item.method}-fold${item.fold}-seed${item.seed}"]
    meta: {resources: {cpu: 4, memory: 8Gi, gpu: 1}}
    deps: [
      outputs/split, outputs/crop, outputs/check, outputs/depth, custom,
      components/__init__.py, components/inputs.py, components/pretrain.py, components/stage.py, components/training.py,
      metafas/__init__.py, metafas/collector.py, metafas/data/__init__.py, metafas/data/crops.py,
      metafas/data/episodes.py, metafas/data/groups.py, metafas/data/labels.py, metafas/data/placements.py,
      metafas/data/pool.py, metafas/errors.py, metafas/evaluation/__init__.py, metafas/evaluation/curve.py,
      metafas/evaluation/rates.py, metafas/evaluation/scores.py, metafas/evaluation/thresholds.py,
      metafas/evaluation/trials.py, metafas/learn/__init__.py, metafas/learn/batches.py, metafas/learn/closed_forms.py,
      metafas/learn/compute.py, metafas/learn/learner.py, metafas/learn/outer_loop.py, metafas/learn/passes.py,
      metafas/learn/speedups.py, metafas/learn/step_sizes.py, metafas/learn/tuning.py, metafas/models/__init__.py,
      metafas/models/alexnet.py, metafas/models/backbone.py, metafas/models/classifier.py, metafas/models/custom.py,
      metafas/models/depth_network.py, metafas/models/depthnet.py, metafas/models/dinov2.py, metafas/models/factory.py,
      metafas/models/network.py, metafas/models/precision.py, metafas/models/resnet.py, metafas/models/stored.py,
      metafas/progress.py, metafas/settings/__init__.py, metafas/settings/crop.py, metafas/settings/load.py,
      metafas/settings/machine.py, metafas/settings/network.py, metafas/settings/pretrain.py,
      metafas/settings/section.py, metafas/storage/__init__.py, metafas/storage/outputs.py, metafas/storage/shards.py,
      metafas/storage/stamp.py, metafas/storage/tables.py, metafas/storage/user_tables.py, metafas/storage/whole.py,
      metafas/storage/work.py, metafas/training/__init__.py, metafas/training/pretrain.py, metafas/training/run.py,
    ]

  meta_train_depth:
    matrix:
      method: ${compare.meta.depth}
      shots: ${compare.shots}
      fold: ${compare.folds}
      seed: ${compare.seeds}
    cmd: python -m components.meta_train
      --method ${item.method} --shots ${item.shots} --fold ${item.fold} --seed ${item.seed}
    params: [episode, "network.${item.method}", "meta_train.${item.method}"]
    outs: ["outputs/meta_train/${item.method}-${item.shots}shot-fold${item.fold}-seed${item.seed}"]
    meta: {resources: {cpu: 4, memory: 8Gi, gpu: 1}}
    deps: [
      outputs/split, outputs/crop, outputs/check, outputs/depth,
      "outputs/pretrain/${item.method}-fold${item.fold}-seed${item.seed}",
      components/__init__.py, components/inputs.py, components/meta_train.py, components/stage.py,
      components/training.py, metafas/__init__.py, metafas/collector.py, metafas/data/__init__.py,
      metafas/data/crops.py, metafas/data/episodes.py, metafas/data/groups.py, metafas/data/held_out.py,
      metafas/data/labels.py, metafas/data/placements.py, metafas/data/pool.py, metafas/errors.py,
      metafas/evaluation/__init__.py, metafas/evaluation/adapting.py, metafas/evaluation/curve.py,
      metafas/evaluation/rates.py, metafas/evaluation/scores.py, metafas/evaluation/thresholds.py,
      metafas/evaluation/trials.py, metafas/learn/__init__.py, metafas/learn/batches.py, metafas/learn/closed_forms.py,
      metafas/learn/compute.py, metafas/learn/inner_loop.py, metafas/learn/learner.py, metafas/learn/outer_loop.py,
      metafas/learn/passes.py, metafas/learn/processes.py, metafas/learn/speedups.py, metafas/learn/step_sizes.py,
      metafas/learn/tuning.py, metafas/models/__init__.py, metafas/models/alexnet.py, metafas/models/backbone.py,
      metafas/models/classifier.py, metafas/models/custom.py, metafas/models/depth_network.py,
      metafas/models/depthnet.py, metafas/models/dinov2.py, metafas/models/factory.py, metafas/models/network.py,
      metafas/models/precision.py, metafas/models/resnet.py, metafas/models/stored.py, metafas/progress.py,
      metafas/settings/__init__.py, metafas/settings/crop.py, metafas/settings/episode.py, metafas/settings/load.py,
      metafas/settings/machine.py, metafas/settings/meta_train.py, metafas/settings/network.py,
      metafas/settings/section.py, metafas/storage/__init__.py, metafas/storage/outputs.py, metafas/storage/shards.py,
      metafas/storage/stamp.py, metafas/storage/tables.py, metafas/storage/user_tables.py, metafas/storage/whole.py,
      metafas/storage/work.py, metafas/training/__init__.py, metafas/training/meta_train.py, metafas/training/run.py,
    ]

  meta_train_classifier:
    matrix:
      method: ${compare.meta.classifier}
      shots: ${compare.shots}
      fold: ${compare.folds}
      seed: ${compare.seeds}
    cmd: python -m components.meta_train
      --method ${item.method} --shots ${item.shots} --fold ${item.fold} --seed ${item.seed}
    params: [episode, "network.${item.method}", "meta_train.${item.method}"]
    outs: ["outputs/meta_train/${item.method}-${item.shots}shot-fold${item.fold}-seed${item.seed}"]
    meta: {resources: {cpu: 4, memory: 8Gi, gpu: 1}}
    deps: [
      outputs/split, outputs/crop, outputs/check,
      components/__init__.py, components/inputs.py, components/meta_train.py, components/stage.py,
      components/training.py, metafas/__init__.py, metafas/collector.py, metafas/data/__init__.py,
      metafas/data/crops.py, metafas/data/episodes.py, metafas/data/groups.py, metafas/data/held_out.py,
      metafas/data/labels.py, metafas/data/placements.py, metafas/data/pool.py, metafas/errors.py,
      metafas/evaluation/__init__.py, metafas/evaluation/adapting.py, metafas/evaluation/curve.py,
      metafas/evaluation/rates.py, metafas/evaluation/scores.py, metafas/evaluation/thresholds.py,
      metafas/evaluation/trials.py, metafas/learn/__init__.py, metafas/learn/batches.py, metafas/learn/closed_forms.py,
      metafas/learn/compute.py, metafas/learn/inner_loop.py, metafas/learn/learner.py, metafas/learn/outer_loop.py,
      metafas/learn/passes.py, metafas/learn/processes.py, metafas/learn/speedups.py, metafas/learn/step_sizes.py,
      metafas/learn/tuning.py, metafas/models/__init__.py, metafas/models/alexnet.py, metafas/models/backbone.py,
      metafas/models/classifier.py, metafas/models/custom.py, metafas/models/depth_network.py,
      metafas/models/depthnet.py, metafas/models/dinov2.py, metafas/models/factory.py, metafas/models/network.py,
      metafas/models/precision.py, metafas/models/resnet.py, metafas/models/stored.py, metafas/progress.py,
      metafas/settings/__init__.py, metafas/settings/crop.py, metafas/settings/episode.py, metafas/settings/load.py,
      metafas/settings/machine.py, metafas/settings/meta_train.py, metafas/settings/network.py,
      metafas/settings/section.py, metafas/storage/__init__.py, metafas/storage/outputs.py, metafas/storage/shards.py,
      metafas/storage/stamp.py, metafas/storage/tables.py, metafas/storage/user_tables.py, metafas/storage/whole.py,
      metafas/storage/work.py, metafas/training/__init__.py, metafas/training/meta_train.py, metafas/training/run.py,
    ]

  meta_train_backbone:
    matrix:
      method: ${compare.meta.backbone}
      shots: ${compare.shots}
      fold: ${compare.folds}
      seed: ${compare.seeds}
    cmd: python -m components.meta_train
      --method ${item.method} --shots ${item.shots} --fold ${item.fold} --seed ${item.seed}
    params: [episode, "network.${item.method}", "meta_train.${item.method}"]
    outs: ["outputs/meta_train/${item.method}-${item.shots}shot-fold${item.fold}-seed${item.seed}"]
    meta: {resources: {cpu: 2, memory: 4Gi}}
    deps: [
      outputs/split, outputs/crop, outputs/check, "outputs/features/${item.method}",
      "outputs/pretrain/${item.method}-fold${item.fold}-seed${item.seed}",
      components/__init__.py, components/inputs.py, components/meta_train.py, components/stage.py,
      components/training.py, metafas/__init__.py, metafas/collector.py, metafas/data/__init__.py,
      metafas/data/crops.py, metafas/data/episodes.py, metafas/data/groups.py, metafas/data/held_out.py,
      metafas/data/labels.py, metafas/data/placements.py, metafas/data/pool.py, metafas/errors.py,
      metafas/evaluation/__init__.py, metafas/evaluation/adapting.py, metafas/evaluation/curve.py,
      metafas/evaluation/rates.py, metafas/evaluation/scores.py, metafas/evaluation/thresholds.py,
      metafas/evaluation/trials.py, metafas/learn/__init__.py, metafas/learn/batches.py, metafas/learn/closed_forms.py,
      metafas/learn/compute.py, metafas/learn/inner_loop.py, metafas/learn/learner.py, metafas/learn/outer_loop.py,
      metafas/learn/passes.py, metafas/learn/processes.py, metafas/learn/speedups.py, metafas/learn/step_sizes.py,
      metafas/learn/tuning.py, metafas/models/__init__.py, metafas/models/alexnet.py, metafas/models/backbone.py,
      metafas/models/classifier.py, metafas/models/custom.py, metafas/models/depth_network.py,
      metafas/models/depthnet.py, metafas/models/dinov2.py, metafas/models/factory.py, metafas/models/network.py,
      metafas/models/precision.py, metafas/models/resnet.py, metafas/models/stored.py, metafas/progress.py,
      metafas/settings/__init__.py, metafas/settings/crop.py, metafas/settings/episode.py, metafas/settings/load.py,
      metafas/settings/machine.py, metafas/settings/meta_train.py, metafas/settings/network.py,
      metafas/settings/section.py, metafas/storage/__init__.py, metafas/storage/outputs.py, metafas/storage/shards.py,
      metafas/storage/stamp.py, metafas/storage/tables.py, metafas/storage/user_tables.py, metafas/storage/whole.py,
      metafas/storage/work.py, metafas/training/__init__.py, metafas/training/meta_train.py, metafas/training/run.py,
    ]

  meta_train_custom:
    matrix:
      method: ${compare.meta.custom}
      shots: ${compare.shots}
      fold: ${compare.folds}
      seed: ${compare.seeds}
    cmd: python -m components.meta_train
      --method ${item.method} --shots ${item.shots} --fold ${item.fold} --seed ${item.seed}
    params: [episode, "network.${item.method}", "meta_train.${item.method}"]
    outs: ["outputs/meta_train/${item.method}-${item.shots}shot-fold${item.fold}-seed${item.seed}"]
    meta: {resources: {cpu: 4, memory: 8Gi, gpu: 1}}
    deps: [
      outputs/split, outputs/crop, outputs/check, outputs/depth, custom,
      "outputs/pretrain/${item.method}-fold${item.fold}-seed${item.seed}",
      components/__init__.py, components/inputs.py, components/meta_train.py, components/stage.py,
      components/training.py, metafas/__init__.py, metafas/collector.py, metafas/data/__init__.py,
      metafas/data/crops.py, metafas/data/episodes.py, metafas/data/groups.py, metafas/data/held_out.py,
      metafas/data/labels.py, metafas/data/placements.py, metafas/data/pool.py, metafas/errors.py,
      metafas/evaluation/__init__.py, metafas/evaluation/adapting.py, metafas/evaluation/curve.py,
      metafas/evaluation/rates.py, metafas/evaluation/scores.py, metafas/evaluation/thresholds.py,
      metafas/evaluation/trials.py, metafas/learn/__init__.py, metafas/learn/batches.py, metafas/learn/closed_forms.py,
      metafas/learn/compute.py, metafas/learn/inner_loop.py, metafas/learn/learner.py, metafas/learn/outer_loop.py,
      metafas/learn/passes.py, metafas/learn/processes.py, metafas/learn/speedups.py, metafas/learn/step_sizes.py,
      metafas/learn/tuning.py, metafas/models/__init__.py, metafas/models/alexnet.py, metafas/models/backbone.py,
      metafas/models/classifier.py, metafas/models/custom.py, metafas/models/depth_network.py,
      metafas/models/depthnet.py, metafas/models/dinov2.py, metafas/models/factory.py, metafas/models/network.py,
      metafas/models/precision.py, metafas/models/resnet.py, metafas/models/stored.py, metafas/progress.py,
      metafas/settings/__init__.py, metafas/settings/crop.py, metafas/settings/episode.py, metafas/settings/load.py,
      metafas/settings/machine.py, metafas/settings/meta_train.py, metafas/settings/network.py,
      metafas/settings/section.py, metafas/storage/__init__.py, metafas/storage/outputs.py, metafas/storage/shards.py,
      metafas/storage/stamp.py, metafas/storage/tables.py, metafas/storage/user_tables.py, metafas/storage/whole.py,
      metafas/storage/work.py, metafas/training/__init__.py, metafas/training/meta_train.py, metafas/training/run.py,
    ]

  evaluate_depth:
    matrix:
      method: ${compare.meta.depth}
      shots: ${compare.shots}
      fold: ${compare.folds}
      seed: ${compare.seeds}
    cmd: python -m components.evaluate
      --method ${item.method} --shots ${item.shots} --fold ${item.fold} --seed ${item.seed}
    params: [episode, evaluate.tasks, evaluate.validation_tasks, evaluate.queries, evaluate.threshold, evaluate.seed,
      evaluate.inner_steps]
    outs: ["outputs/evaluate/meta/${item.method}-${item.shots}shot-fold${item.fold}-seed${item.seed}"]
    meta: {resources: {cpu: 4, memory: 8Gi, gpu: 1}}
    deps: [
      outputs/split, outputs/crop, outputs/depth,
      "outputs/meta_train/${item.method}-${item.shots}shot-fold${item.fold}-seed${item.seed}",
      components/__init__.py, components/evaluate.py, components/inputs.py, components/stage.py, metafas/__init__.py,
      metafas/collector.py, metafas/data/__init__.py, metafas/data/crops.py, metafas/data/entries.py,
      metafas/data/episodes.py, metafas/data/groups.py, metafas/data/held_out.py, metafas/data/labels.py,
      metafas/data/placements.py, metafas/data/pool.py, metafas/errors.py, metafas/evaluation/__init__.py,
      metafas/evaluation/adapting.py, metafas/evaluation/curve.py, metafas/evaluation/networks.py,
      metafas/evaluation/protocol.py, metafas/evaluation/provenance.py, metafas/evaluation/rates.py,
      metafas/evaluation/roc.py, metafas/evaluation/scores.py, metafas/evaluation/summary.py,
      metafas/evaluation/thresholds.py, metafas/evaluation/trials.py, metafas/evaluation/uncertainty.py,
      metafas/learn/__init__.py, metafas/learn/batches.py, metafas/learn/closed_forms.py, metafas/learn/compute.py,
      metafas/learn/inner_loop.py, metafas/learn/learner.py, metafas/learn/passes.py, metafas/learn/speedups.py,
      metafas/learn/step_sizes.py, metafas/learn/tuning.py, metafas/models/__init__.py, metafas/models/alexnet.py,
      metafas/models/backbone.py, metafas/models/classifier.py, metafas/models/custom.py,
      metafas/models/depth_network.py, metafas/models/depthnet.py, metafas/models/dinov2.py, metafas/models/factory.py,
      metafas/models/network.py, metafas/models/precision.py, metafas/models/resnet.py, metafas/models/stored.py,
      metafas/progress.py, metafas/settings/__init__.py, metafas/settings/crop.py, metafas/settings/episode.py,
      metafas/settings/evaluate.py, metafas/settings/load.py, metafas/settings/machine.py, metafas/settings/network.py,
      metafas/settings/section.py, metafas/storage/__init__.py, metafas/storage/outputs.py, metafas/storage/shards.py,
      metafas/storage/stamp.py, metafas/storage/tables.py, metafas/storage/user_tables.py,
    ]

  evaluate_classifier:
    matrix:
      method: ${compare.meta.classifier}
      shots: ${compare.shots}
      fold: ${compare.folds}
      seed: ${compare.seeds}
    cmd: python -m components.evaluate
      --method ${item.method} --shots ${item.shots} --fold ${item.fold} --seed ${item.seed}
    params: [episode, evaluate.tasks, evaluate.validation_tasks, evaluate.queries, evaluate.threshold, evaluate.seed,
      evaluate.inner_steps]
    outs: ["outputs/evaluate/meta/${item.method}-${item.shots}shot-fold${item.fold}-seed${item.seed}"]
    meta: {resources: {cpu: 4, memory: 8Gi, gpu: 1}}
    deps: [
      outputs/split, outputs/crop,
      "outputs/meta_train/${item.method}-${item.shots}shot-fold${item.fold}-seed${item.seed}",
      components/__init__.py, components/evaluate.py, components/inputs.py, components/stage.py, metafas/__init__.py,
      metafas/collector.py, metafas/data/__init__.py, metafas/data/crops.py, metafas/data/entries.py,
      metafas/data/episodes.py, metafas/data/groups.py, metafas/data/held_out.py, metafas/data/labels.py,
      metafas/data/placements.py, metafas/data/pool.py, metafas/errors.py, metafas/evaluation/__init__.py,
      metafas/evaluation/adapting.py, metafas/evaluation/curve.py, metafas/evaluation/networks.py,
      metafas/evaluation/protocol.py, metafas/evaluation/provenance.py, metafas/evaluation/rates.py,
      metafas/evaluation/roc.py, metafas/evaluation/scores.py, metafas/evaluation/summary.py,
      metafas/evaluation/thresholds.py, metafas/evaluation/trials.py, metafas/evaluation/uncertainty.py,
      metafas/learn/__init__.py, metafas/learn/batches.py, metafas/learn/closed_forms.py, metafas/learn/compute.py,
      metafas/learn/inner_loop.py, metafas/learn/learner.py, metafas/learn/passes.py, metafas/learn/speedups.py,
      metafas/learn/step_sizes.py, metafas/learn/tuning.py, metafas/models/__init__.py, metafas/models/alexnet.py,
      metafas/models/backbone.py, metafas/models/classifier.py, metafas/models/custom.py,
      metafas/models/depth_network.py, metafas/models/depthnet.py, metafas/models/dinov2.py, metafas/models/factory.py,
      metafas/models/network.py, metafas/models/precision.py, metafas/models/resnet.py, metafas/models/stored.py,
      metafas/progress.py, metafas/settings/__init__.py, metafas/settings/crop.py, metafas/settings/episode.py,
      metafas/settings/evaluate.py, metafas/settings/load.py, metafas/settings/machine.py, metafas/settings/network.py,
      metafas/settings/section.py, metafas/storage/__init__.py, metafas/storage/outputs.py, metafas/storage/shards.py,
      metafas/storage/stamp.py, metafas/storage/tables.py, metafas/storage/user_tables.py,
    ]

  evaluate_backbone:
    matrix:
      method: ${compare.meta.backbone}
      shots: ${compare.shots}
      fold: ${compare.folds}
      seed: ${compare.seeds}
    cmd: python -m components.evaluate
      --method ${item.method} --shots ${item.shots} --fold ${item.fold} --seed ${item.seed}
    params: [episode, evaluate.tasks, evaluate.validation_tasks, evaluate.queries, evaluate.threshold, evaluate.seed,
      evaluate.inner_steps]
    outs: ["outputs/evaluate/meta/${item.method}-${item.shots}shot-fold${item.fold}-seed${item.seed}"]
    meta: {resources: {cpu: 2, memory: 4Gi}}
    deps: [
      outputs/split, outputs/crop, "outputs/features/${item.method}",
      "outputs/meta_train/${item.method}-${item.shots}shot-fold${item.fold}-seed${item.seed}",
      components/__init__.py, components/evaluate.py, components/inputs.py, components/stage.py, metafas/__init__.py,
      metafas/collector.py, metafas/data/__init__.py, metafas/data/crops.py, metafas/data/entries.py,
      metafas/data/episodes.py, metafas/data/groups.py, metafas/data/held_out.py, metafas/data/labels.py,
      metafas/data/placements.py, metafas/data/pool.py, metafas/errors.py, metafas/evaluation/__init__.py,
      metafas/evaluation/adapting.py, metafas/evaluation/curve.py, metafas/evaluation/networks.py,
      metafas/evaluation/protocol.py, metafas/evaluation/provenance.py, metafas/evaluation/rates.py,
      metafas/evaluation/roc.py, metafas/evaluation/scores.py, metafas/evaluation/summary.py,
      metafas/evaluation/thresholds.py, metafas/evaluation/trials.py, metafas/evaluation/uncertainty.py,
      metafas/learn/__init__.py, metafas/learn/batches.py, metafas/learn/closed_forms.py, metafas/learn/compute.py,
      metafas/learn/inner_loop.py, metafas/learn/learner.py, metafas/learn/passes.py, metafas/learn/speedups.py,
      metafas/learn/step_sizes.py, metafas/learn/tuning.py, metafas/models/__init__.py, metafas/models/alexnet.py,
      metafas/models/backbone.py, metafas/models/classifier.py, metafas/models/custom.py,
      metafas/models/depth_network.py, metafas/models/depthnet.py, metafas/models/dinov2.py, metafas/models/factory.py,
      metafas/models/network.py, metafas/models/precision.py, metafas/models/resnet.py, metafas/models/stored.py,
      metafas/progress.py, metafas/settings/__init__.py, metafas/settings/crop.py, metafas/settings/episode.py,
      metafas/settings/evaluate.py, metafas/settings/load.py, metafas/settings/machine.py, metafas/settings/network.py,
      metafas/settings/section.py, metafas/storage/__init__.py, metafas/storage/outputs.py, metafas/storage/shards.py,
      metafas/storage/stamp.py, metafas/storage/tables.py, metafas/storage/user_tables.py,
    ]

  evaluate_custom:
    matrix:
      method: ${compare.meta.custom}
      shots: ${compare.shots}
      fold: ${compare.folds}
      seed: ${compare.seeds}
    cmd: python -m components.evaluate
      --method ${item.method} --shots ${item.shots} --fold ${item.fold} --seed ${item.seed}
    params: [episode, evaluate.tasks, evaluate.validation_tasks, evaluate.queries, evaluate.threshold, evaluate.seed,
      evaluate.inner_steps]
    outs: ["outputs/evaluate/meta/${item.method}-${item.shots}shot-fold${item.fold}-seed${item.seed}"]
    meta: {resources: {cpu: 4, memory: 8Gi, gpu: 1}}
    deps: [
      outputs/split, outputs/crop, outputs/depth, custom,
      "outputs/meta_train/${item.method}-${item.shots}shot-fold${item.fold}-seed${item.seed}",
      components/__init__.py, components/evaluate.py, components/inputs.py, components/stage.py, metafas/__init__.py,
      metafas/collector.py, metafas/data/__init__.py, metafas/data/crops.py, metafas/data/entries.py,
      metafas/data/episodes.py, metafas/data/groups.py, metafas/data/held_out.py, metafas/data/labels.py,
      metafas/data/placements.py, metafas/data/pool.py, metafas/errors.py, metafas/evaluation/__init__.py,
      metafas/evaluation/adapting.py, metafas/evaluation/curve.py, metafas/evaluation/networks.py,
      metafas/evaluation/protocol.py, metafas/evaluation/provenance.py, metafas/evaluation/rates.py,
      metafas/evaluation/roc.py, metafas/evaluation/scores.py, metafas/evaluation/summary.py,
      metafas/evaluation/thresholds.py, metafas/evaluation/trials.py, metafas/evaluation/uncertainty.py,
      metafas/learn/__init__.py, metafas/learn/batches.py, metafas/learn/closed_forms.py, metafas/learn/compute.py,
      metafas/learn/inner_loop.py, metafas/learn/learner.py, metafas/learn/passes.py, metafas/learn/speedups.py,
      metafas/learn/step_sizes.py, metafas/learn/tuning.py, metafas/models/__init__.py, metafas/models/alexnet.py,
      metafas/models/backbone.py, metafas/models/classifier.py, metafas/models/custom.py,
      metafas/models/depth_network.py, metafas/models/depthnet.py, metafas/models/dinov2.py, metafas/models/factory.py,
      metafas/models/network.py, metafas/models/precision.py, metafas/models/resnet.py, metafas/models/stored.py,
      metafas/progress.py, metafas/settings/__init__.py, metafas/settings/crop.py, metafas/settings/episode.py,
      metafas/settings/evaluate.py, metafas/settings/load.py, metafas/settings/machine.py, metafas/settings/network.py,
      metafas/settings/section.py, metafas/storage/__init__.py, metafas/storage/outputs.py, metafas/storage/shards.py,
      metafas/storage/stamp.py, metafas/storage/tables.py, metafas/storage/user_tables.py,
    ]

  evaluate_depth_baseline:
    matrix:
      method: ${compare.baselines.depth}
      shots: ${compare.shots}
      fold: ${compare.folds}
      seed: ${compare.seeds}
    cmd: python -m components.evaluate_baseline
      --method ${item.method} --shots ${item.shots} --fold ${item.fold} --seed ${item.seed}
    params: [episode, evaluate]
    outs: ["outputs/evaluate/baseline/${item.method}-${item.shots}shot-fold${item.fold}-seed${item.seed}"]
    meta: {resources: {cpu: 4, memory: 8Gi, gpu: 1}}
    deps: [
      outputs/split, outputs/crop, outputs/depth,
      "outputs/pretrain/${item.method}-fold${item.fold}-seed${item.seed}",
      components/__init__.py, components/evaluate_baseline.py, components/inputs.py, components/stage.py,
      metafas/__init__.py, metafas/collector.py, metafas/data/__init__.py, metafas/data/crops.py,
      metafas/data/entries.py, metafas/data/episodes.py, metafas/data/groups.py, metafas/data/held_out.py,
      metafas/data/labels.py, metafas/data/placements.py, metafas/data/pool.py, metafas/errors.py,
      metafas/evaluation/__init__.py, metafas/evaluation/adapting.py, metafas/evaluation/curve.py,
      metafas/evaluation/networks.py, metafas/evaluation/protocol.py, metafas/evaluation/provenance.py,
      metafas/evaluation/rates.py, metafas/evaluation/roc.py, metafas/evaluation/scores.py,
      metafas/evaluation/summary.py, metafas/evaluation/thresholds.py, metafas/evaluation/trials.py,
      metafas/evaluation/uncertainty.py, metafas/learn/__init__.py, metafas/learn/batches.py,
      metafas/learn/closed_forms.py, metafas/learn/compute.py, metafas/learn/inner_loop.py, metafas/learn/learner.py,
      metafas/learn/passes.py, metafas/learn/speedups.py, metafas/learn/step_sizes.py, metafas/learn/tuning.py,
      metafas/models/__init__.py, metafas/models/alexnet.py, metafas/models/backbone.py, metafas/models/classifier.py,
      metafas/models/custom.py, metafas/models/depth_network.py, metafas/models/depthnet.py, metafas/models/dinov2.py,
      metafas/models/factory.py, metafas/models/network.py, metafas/models/precision.py, metafas/models/resnet.py,
      metafas/models/stored.py, metafas/progress.py, metafas/settings/__init__.py, metafas/settings/crop.py,
      metafas/settings/episode.py, metafas/settings/evaluate.py, metafas/settings/load.py, metafas/settings/machine.py,
      metafas/settings/network.py, metafas/settings/section.py, metafas/storage/__init__.py, metafas/storage/outputs.py,
      metafas/storage/shards.py, metafas/storage/stamp.py, metafas/storage/tables.py, metafas/storage/user_tables.py,
    ]

  evaluate_classifier_baseline:
    matrix:
      method: ${compare.baselines.classifier}
      shots: ${compare.shots}
      fold: ${compare.folds}
      seed: ${compare.seeds}
    cmd: python -m components.evaluate_baseline
      --method ${item.method} --shots ${item.shots} --fold ${item.fold} --seed ${item.seed}
    params: [episode, evaluate]
    outs: ["outputs/evaluate/baseline/${item.method}-${item.shots}shot-fold${item.fold}-seed${item.seed}"]
    meta: {resources: {cpu: 4, memory: 8Gi, gpu: 1}}
    deps: [
      outputs/split, outputs/crop,
      "outputs/pretrain/${item.method}-fold${item.fold}-seed${item.seed}",
      components/__init__.py, components/evaluate_baseline.py, components/inputs.py, components/stage.py,
      metafas/__init__.py, metafas/collector.py, metafas/data/__init__.py, metafas/data/crops.py,
      metafas/data/entries.py, metafas/data/episodes.py, metafas/data/groups.py, metafas/data/held_out.py,
      metafas/data/labels.py, metafas/data/placements.py, metafas/data/pool.py, metafas/errors.py,
      metafas/evaluation/__init__.py, metafas/evaluation/adapting.py, metafas/evaluation/curve.py,
      metafas/evaluation/networks.py, metafas/evaluation/protocol.py, metafas/evaluation/provenance.py,
      metafas/evaluation/rates.py, metafas/evaluation/roc.py, metafas/evaluation/scores.py,
      metafas/evaluation/summary.py, metafas/evaluation/thresholds.py, metafas/evaluation/trials.py,
      metafas/evaluation/uncertainty.py, metafas/learn/__init__.py, metafas/learn/batches.py,
      metafas/learn/closed_forms.py, metafas/learn/compute.py, metafas/learn/inner_loop.py, metafas/learn/learner.py,
      metafas/learn/passes.py, metafas/learn/speedups.py, metafas/learn/step_sizes.py, metafas/learn/tuning.py,
      metafas/models/__init__.py, metafas/models/alexnet.py, metafas/models/backbone.py, metafas/models/classifier.py,
      metafas/models/custom.py, metafas/models/depth_network.py, metafas/models/depthnet.py, metafas/models/dinov2.py,
      metafas/models/factory.py, metafas/models/network.py, metafas/models/precision.py, metafas/models/resnet.py,
      metafas/models/stored.py, metafas/progress.py, metafas/settings/__init__.py, metafas/settings/crop.py,
      metafas/settings/episode.py, metafas/settings/evaluate.py, metafas/settings/load.py, metafas/settings/machine.py,
      metafas/settings/network.py, metafas/settings/section.py, metafas/storage/__init__.py, metafas/storage/outputs.py,
      metafas/storage/shards.py, metafas/storage/stamp.py, metafas/storage/tables.py, metafas/storage/user_tables.py,
    ]

  evaluate_backbone_baseline:
    matrix:
      method: ${compare.baselines.backbone}
      shots: ${compare.shots}
      fold: ${compare.folds}
      seed: ${compare.seeds}
    cmd: python -m components.evaluate_baseline
      --method ${item.method} --shots ${item.shots} --fold ${item.fold} --seed ${item.seed}
    params: [episode, evaluate]
    outs: ["outputs/evaluate/baseline/${item.method}-${item.shots}shot-fold${item.fold}-seed${item.seed}"]
    meta: {resources: {cpu: 2, memory: 4Gi}}
    deps: [
      outputs/split, outputs/crop, "outputs/features/${item.method}",
      "outputs/pretrain/${item.method}-fold${item.fold}-seed${item.seed}",
      components/__init__.py, components/evaluate_baseline.py, components/inputs.py, components/stage.py,
      metafas/__init__.py, metafas/collector.py, metafas/data/__init__.py, metafas/data/crops.py,
      metafas/data/entries.py, metafas/data/episodes.py, metafas/data/groups.py, metafas/data/held_out.py,
      metafas/data/labels.py, metafas/data/placements.py, metafas/data/pool.py, metafas/errors.py,
      metafas/evaluation/__init__.py, metafas/evaluation/adapting.py, metafas/evaluation/curve.py,
      metafas/evaluation/networks.py, metafas/evaluation/protocol.py, metafas/evaluation/provenance.py,
      metafas/evaluation/rates.py, metafas/evaluation/roc.py, metafas/evaluation/scores.py,
      metafas/evaluation/summary.py, metafas/evaluation/thresholds.py, metafas/evaluation/trials.py,
      metafas/evaluation/uncertainty.py, metafas/learn/__init__.py, metafas/learn/batches.py,
      metafas/learn/closed_forms.py, metafas/learn/compute.py, metafas/learn/inner_loop.py, metafas/learn/learner.py,
      metafas/learn/passes.py, metafas/learn/speedups.py, metafas/learn/step_sizes.py, metafas/learn/tuning.py,
      metafas/models/__init__.py, metafas/models/alexnet.py, metafas/models/backbone.py, metafas/models/classifier.py,
      metafas/models/custom.py, metafas/models/depth_network.py, metafas/models/depthnet.py, metafas/models/dinov2.py,
      metafas/models/factory.py, metafas/models/network.py, metafas/models/precision.py, metafas/models/resnet.py,
      metafas/models/stored.py, metafas/progress.py, metafas/settings/__init__.py, metafas/settings/crop.py,
      metafas/settings/episode.py, metafas/settings/evaluate.py, metafas/settings/load.py, metafas/settings/machine.py,
      metafas/settings/network.py, metafas/settings/section.py, metafas/storage/__init__.py, metafas/storage/outputs.py,
      metafas/storage/shards.py, metafas/storage/stamp.py, metafas/storage/tables.py, metafas/storage/user_tables.py,
    ]

  evaluate_custom_baseline:
    matrix:
      method: ${compare.baselines.custom}
      shots: ${compare.shots}
      fold: ${compare.folds}
      seed: ${compare.seeds}
    cmd: python -m components.evaluate_baseline
      --method ${item.method} --shots ${item.shots} --fold ${item.fold} --seed ${item.seed}
    params: [episode, evaluate]
    outs: ["outputs/evaluate/baseline/${item.method}-${item.shots}shot-fold${item.fold}-seed${item.seed}"]
    meta: {resources: {cpu: 4, memory: 8Gi, gpu: 1}}
    deps: [
      outputs/split, outputs/crop, outputs/depth, custom,
      "outputs/pretrain/${item.method}-fold${item.fold}-seed${item.seed}",
      components/__init__.py, components/evaluate_baseline.py, components/inputs.py, components/stage.py,
      metafas/__init__.py, metafas/collector.py, metafas/data/__init__.py, metafas/data/crops.py,
      metafas/data/entries.py, metafas/data/episodes.py, metafas/data/groups.py, metafas/data/held_out.py,
      metafas/data/labels.py, metafas/data/placements.py, metafas/data/pool.py, metafas/errors.py,
      metafas/evaluation/__init__.py, metafas/evaluation/adapting.py, metafas/evaluation/curve.py,
      metafas/evaluation/networks.py, metafas/evaluation/protocol.py, metafas/evaluation/provenance.py,
      metafas/evaluation/rates.py, metafas/evaluation/roc.py, metafas/evaluation/scores.py,
      metafas/evaluation/summary.py, metafas/evaluation/thresholds.py, metafas/evaluation/trials.py,
      metafas/evaluation/uncertainty.py, metafas/learn/__init__.py, metafas/learn/batches.py,
      metafas/learn/closed_forms.py, metafas/learn/compute.py, metafas/learn/inner_loop.py, metafas/learn/learner.py,
      metafas/learn/passes.py, metafas/learn/speedups.py, metafas/learn/step_sizes.py, metafas/learn/tuning.py,
      metafas/models/__init__.py, metafas/models/alexnet.py, metafas/models/backbone.py, metafas/models/classifier.py,
      metafas/models/custom.py, metafas/models/depth_network.py, metafas/models/depthnet.py, metafas/models/dinov2.py,
      metafas/models/factory.py, metafas/models/network.py, metafas/models/precision.py, metafas/models/resnet.py,
      metafas/models/stored.py, metafas/progress.py, metafas/settings/__init__.py, metafas/settings/crop.py,
      metafas/settings/episode.py, metafas/settings/evaluate.py, metafas/settings/load.py, metafas/settings/machine.py,
      metafas/settings/network.py, metafas/settings/section.py, metafas/storage/__init__.py, metafas/storage/outputs.py,
      metafas/storage/shards.py, metafas/storage/stamp.py, metafas/storage/tables.py, metafas/storage/user_tables.py,
    ]

  evaluate_colour:
    matrix:
      shots: ${compare.shots}
      fold: ${compare.folds}
    cmd: python -m components.evaluate_colour --shots ${item.shots} --fold ${item.fold}
    params: [episode, evaluate.tasks, evaluate.validation_tasks, evaluate.queries, evaluate.threshold, evaluate.seed]
    outs: ["outputs/evaluate/colour/${item.shots}shot-fold${item.fold}"]
    meta: {resources: {cpu: 1, memory: 2Gi}}
    deps: [
      outputs/split, outputs/crop, outputs/check,
      components/__init__.py, components/evaluate_colour.py, components/stage.py, metafas/__init__.py,
      metafas/collector.py, metafas/data/__init__.py, metafas/data/crops.py, metafas/data/entries.py,
      metafas/data/episodes.py, metafas/data/groups.py, metafas/data/held_out.py, metafas/data/labels.py,
      metafas/data/placements.py, metafas/data/pool.py, metafas/errors.py, metafas/evaluation/__init__.py,
      metafas/evaluation/colour.py, metafas/evaluation/protocol.py, metafas/evaluation/provenance.py,
      metafas/evaluation/rates.py, metafas/evaluation/roc.py, metafas/evaluation/scores.py,
      metafas/evaluation/summary.py, metafas/evaluation/thresholds.py, metafas/evaluation/trials.py,
      metafas/evaluation/uncertainty.py, metafas/progress.py, metafas/settings/__init__.py, metafas/settings/crop.py,
      metafas/settings/episode.py, metafas/settings/evaluate.py, metafas/settings/load.py, metafas/settings/section.py,
      metafas/storage/__init__.py, metafas/storage/outputs.py, metafas/storage/shards.py, metafas/storage/stamp.py,
      metafas/storage/tables.py, metafas/storage/user_tables.py,
    ]

  episodes:
    matrix:
      shots: ${compare.shots}
      fold: ${compare.folds}
    cmd: python -m components.episodes --shots ${item.shots} --fold ${item.fold}
    params: [episode, evaluate.tasks, evaluate.validation_tasks, evaluate.queries, evaluate.seed]
    outs: ["outputs/episodes/${item.shots}shot-fold${item.fold}"]
    meta: {resources: {cpu: 1, memory: 2Gi}}
    deps: [
      outputs/split, outputs/crop, outputs/check,
      components/__init__.py, components/episodes.py, components/stage.py, metafas/__init__.py, metafas/collector.py,
      metafas/data/__init__.py, metafas/data/crops.py, metafas/data/entries.py, metafas/data/episodes.py,
      metafas/data/groups.py, metafas/data/held_out.py, metafas/data/labels.py, metafas/data/placements.py,
      metafas/data/pool.py, metafas/errors.py, metafas/evaluation/__init__.py, metafas/evaluation/exchange.py,
      metafas/evaluation/protocol.py, metafas/evaluation/provenance.py, metafas/evaluation/rates.py,
      metafas/evaluation/roc.py, metafas/evaluation/scores.py, metafas/evaluation/summary.py,
      metafas/evaluation/thresholds.py, metafas/evaluation/trials.py, metafas/evaluation/uncertainty.py,
      metafas/progress.py, metafas/settings/__init__.py, metafas/settings/crop.py, metafas/settings/episode.py,
      metafas/settings/evaluate.py, metafas/settings/load.py, metafas/settings/section.py, metafas/storage/__init__.py,
      metafas/storage/outputs.py, metafas/storage/shards.py, metafas/storage/stamp.py, metafas/storage/tables.py,
      metafas/storage/user_tables.py,
    ]

  evaluate_external:
    matrix:
      method: ${compare.external}
      shots: ${compare.shots}
      fold: ${compare.folds}
    cmd: python -m components.evaluate_external --method ${item.method} --shots ${item.shots} --fold ${item.fold}
    params: [episode, evaluate.tasks, evaluate.validation_tasks, evaluate.queries, evaluate.threshold, evaluate.seed]
    outs: ["outputs/evaluate/external/${item.method}-${item.shots}shot-fold${item.fold}"]
    meta: {resources: {cpu: 1, memory: 2Gi}}
    deps: [
      outputs/split, outputs/crop, outputs/check,
      "external/${item.method}-${item.shots}shot-fold${item.fold}.csv",
      components/__init__.py, components/evaluate_external.py, components/stage.py, metafas/__init__.py,
      metafas/collector.py, metafas/data/__init__.py, metafas/data/crops.py, metafas/data/entries.py,
      metafas/data/episodes.py, metafas/data/groups.py, metafas/data/held_out.py, metafas/data/labels.py,
      metafas/data/placements.py, metafas/data/pool.py, metafas/errors.py, metafas/evaluation/__init__.py,
      metafas/evaluation/exchange.py, metafas/evaluation/protocol.py, metafas/evaluation/provenance.py,
      metafas/evaluation/rates.py, metafas/evaluation/roc.py, metafas/evaluation/scores.py,
      metafas/evaluation/summary.py, metafas/evaluation/thresholds.py, metafas/evaluation/trials.py,
      metafas/evaluation/uncertainty.py, metafas/progress.py, metafas/settings/__init__.py, metafas/settings/crop.py,
      metafas/settings/episode.py, metafas/settings/evaluate.py, metafas/settings/load.py, metafas/settings/section.py,
      metafas/storage/__init__.py, metafas/storage/outputs.py, metafas/storage/shards.py, metafas/storage/stamp.py,
      metafas/storage/tables.py, metafas/storage/user_tables.py,
    ]

  report:
    cmd: python -m components.report
    params: [split, crop, depth, compare, episode, network, pretrain, meta_train, evaluate, report]
    outs: [outputs/report]
    meta: {resources: {cpu: 1, memory: 2Gi}, page: outputs/report/index.html}
    deps: [
      outputs/split, outputs/crop, outputs/depth, outputs/notes, outputs/evaluate,
      metafas/report/templates,
      components/__init__.py, components/report.py, components/stage.py, metafas/__init__.py, metafas/collector.py,
      metafas/data/__init__.py, metafas/data/copies.py, metafas/data/crops.py, metafas/data/entries.py,
      metafas/data/episodes.py, metafas/data/groups.py, metafas/data/labels.py, metafas/data/placements.py,
      metafas/data/pool.py, metafas/errors.py, metafas/evaluation/__init__.py, metafas/evaluation/curve.py,
      metafas/evaluation/provenance.py, metafas/evaluation/rates.py, metafas/evaluation/roc.py,
      metafas/evaluation/scores.py, metafas/evaluation/thresholds.py, metafas/evaluation/trials.py,
      metafas/evaluation/uncertainty.py, metafas/faces/__init__.py, metafas/faces/recording.py,
      metafas/faces/thumbnails.py, metafas/paper/__init__.py, metafas/paper/figures.py, metafas/paper/settings.py,
      metafas/report/__init__.py, metafas/report/charts.py, metafas/report/commit.py, metafas/report/comparisons.py,
      metafas/report/contact_sheet.py, metafas/report/data_summary.py, metafas/report/depth_by_step.py,
      metafas/report/drawing.py, metafas/report/dvc_files.py, metafas/report/page.py, metafas/report/results.py,
      metafas/settings/__init__.py, metafas/settings/check.py, metafas/settings/compare.py, metafas/settings/crop.py,
      metafas/settings/demo.py, metafas/settings/depth.py, metafas/settings/episode.py, metafas/settings/evaluate.py,
      metafas/settings/index.py, metafas/settings/load.py, metafas/settings/meta_train.py, metafas/settings/network.py,
      metafas/settings/params.py, metafas/settings/pretrain.py, metafas/settings/report.py, metafas/settings/section.py,
      metafas/settings/split.py, metafas/storage/__init__.py, metafas/storage/outputs.py, metafas/storage/shards.py,
      metafas/storage/stamp.py, metafas/storage/tables.py, metafas/storage/user_tables.py,
    ]

metrics:
  - outputs/report/metrics

plots:
  - outputs/report/results.csv:
      template: bar_horizontal
      x: acer
      y: result
      title: Test ACER (%)
  - outputs/report/curves:
      x: step
      y: validation_error
      y_label: validation error (%)
