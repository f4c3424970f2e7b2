# Valid specs, less their first five lines, to whose values the tests add awkward text.
# A field that needs a certain form, or another field beside it, has a value here.
node: {name: "{hostname}", providerID: "metal://{hostname}", interface: e}
workers:
  - name: a
    taints: ["a:NoSchedule"]
    kubeletArgs: &args [{name: own, value: b}]
    hooks: &hooks {before: [{run: a}], after: [{run: a}], onFailure: [{run: a}]}
controlPlane: {kubeletArgs: *args, hooks: *hooks}
hooks: *hooks
addons: [{name: a, url: "https://a/b", sha256: aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa}]
runner: {delivery: fetch, urls: ["https://a/{arch}"], proxy: "http://a", path: /opt/runner}
secretsFrom: {controlPlane: {command: a}, workers: {command: a}}
host:
  packages:
    kubernetes: {url: "https://a/b"}
    containerd: {url: "https://a/b"}
    containerdVersion: "1.7.1"
  registryMirrors: {docker.io: ["https://a/b"]}
  proxy: {url: "http://a", noProxy: [a]}
kubeadm:
  clusterConfiguration:
    apiServer: &component
      extraArgs: *args
      extraEnvs: &envs [{name: A}]
      extraVolumes: [{name: a, hostPath: /a, mountPath: /a}]
    controllerManager: *component
    scheduler: *component
    etcd: {local: {dataDir: /a, extraArgs: *args, extraEnvs: *envs}}
  initConfiguration: &node
    nodeRegistration: {criSocket: "unix:///a", kubeletExtraArgs: [{name: shared, value: b}], taints: [{key: a, effect: NoSchedule}]}
  joinConfiguration: *node
---
platform: outscale
outscale: {tags: {a: b}}
secretsFrom: {controlPlane: {file: /a}, workers: {file: /a}}
controlPlane:
  virtualIP: {address: 192.0.2.10, image: a}
  hosts: [{address: a, bastion: {address: c}}]
workers: [{name: a, hosts: [{address: b, bastion: {address: c}}]}]
ssh: {bastion: {address: c}}
kubeadm:
  clusterConfiguration:
    etcd: {external: {endpoints: ["https://a/b"], caFile: /a, certFile: /a, keyFile: /a}}
