# kubectl apply -k infra/serving, in the namespace that infra/base makes. See docs/serving.md.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: metafas
resources: [service.yaml]
images:
  - {name: metafas-serving, newName: metafas, newTag: serving}    # where you pushed it
