apiVersion: joinery/v1
kind: Cluster
name: fixture
kubernetesVersion: 1.34.3
architecture: amd64
node:
  providerID: "metal://{hostname}"
  addressRanges: [192.0.2.0/24]
network:
  podCIDRs: [10.244.0.0/16]
  serviceCIDRs: [10.96.0.0/16]
controlPlane:
  count: 3
  addresses: [192.0.2.11, 192.0.2.12, 192.0.2.13]
  removeDeadAfter: 30m
  schedulable: true
  virtualIP: {address: 192.0.2.10, interface: eth1, image: "registry.example.com/kube-vip:v1.0.1"}
  kubeletArgs: [{name: system-reserved, value: memory=1Gi}]
  hooks:
    after: [{run: touch /root/after}]
workers:
  - name: batch
    count: 2
    architecture: arm64
    labels: {example.com/tier: batch}
    taints: ["dedicated=batch:NoSchedule"]
    node: {name: "batch-{hostname}", interface: eth1}
    cloudConfig:
      mounts: [[LABEL=data, /data]]
runner:
  delivery: preinstalled
  path: /opt/bin/joinery-runner
secretsFrom:
  controlPlane: {command: /usr/local/bin/read-keys, timeout: 2m}
  workers: {file: /etc/joinery/worker.keys.json}
host:
  packages:
    kubernetes: {url: "https://mirror.example.com/pkgs.k8s.io"}
    containerd: {url: "https://mirror.example.com/download.docker.com"}
    containerdVersion: 2.2.0
  imageRepository: registry.example.com/kubernetes
  registryMirrors:
    docker.io: ["https://registry.example.com/v2/docker.io"]
  proxy: {url: "http://proxy.example.com:3128", noProxy: [.example.com]}
founding:
  window: 4h
timeouts:
  deadline: 30m
hooks:
  before: [{run: mountpoint /data, timeout: 10s}]
  onFailure: [{run: logger failed}]
addons:
  - name: network
    url: https://example.com/network.yaml
    sha256: aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa
kubeadm:
  clusterConfiguration:
    apiServer:
      certSANs: [api.example.com]
kubelet:
  maxPods: 200
kubeProxy:
  mode: nftables
cloudConfig:
  timezone: UTC
