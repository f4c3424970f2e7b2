# Flannel over VXLAN. Its own CNI plugin is not built here, so a second container
# writes the bridge configuration that the plugin would make from subnet.env.
apiVersion: v1
kind: Namespace
metadata: {name: flannel}
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: flannel, namespace: flannel}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: flannel}
rules:
  - {apiGroups: [""], resources: [nodes], verbs: [get, list, watch]}
  - {apiGroups: [""], resources: [nodes/status], verbs: [patch]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: flannel}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: flannel}
subjects: [{kind: ServiceAccount, name: flannel, namespace: flannel}]
---
apiVersion: v1
kind: ConfigMap
metadata: {name: flannel, namespace: flannel}
data:
  net-conf.json: '{"Network": "10.244.0.0/16", "Backend": {"Type": "vxlan"}}'
  configure.sh: |
    until [ -s /run/flannel/subnet.env ]; do sleep 1; done
    . /run/flannel/subnet.env
    cat >/etc/cni/net.d/flannel.new <<EOF
    {
      "cniVersion": "1.0.0",
      "name": "flannel",
      "plugins": [{
        "type": "bridge", "isDefaultGateway": true, "hairpinMode": true, "mtu": $FLANNEL_MTU,
        "ipam": {"type": "host-local", "subnet": "${FLANNEL_SUBNET%.*}.0/24"}
      }]
    }
    EOF
    mv /etc/cni/net.d/flannel.new /etc/cni/net.d/10-flannel.conflist
    exec sleep 100000
---
apiVersion: apps/v1
kind: DaemonSet
metadata: {name: flannel, namespace: flannel}
spec:
  selector:
    matchLabels: {app: flannel}
  template:
    metadata:
      labels: {app: flannel}
    spec:
      hostNetwork: true
      serviceAccountName: flannel
      tolerations: [{operator: Exists}]
      containers:
        - name: flannel
          image: ghcr.io/flannel-io/flannel:lab
          args: [--kube-subnet-mgr, --ip-masq, --net-config-path=/config/net-conf.json]
          env:
            - {name: NODE_NAME, valueFrom: {fieldRef: {fieldPath: spec.nodeName}}}
          securityContext:
            capabilities: {add: [NET_ADMIN, NET_RAW]}
          volumeMounts:
            - {name: config, mountPath: /config}
            - {name: run, mountPath: /run/flannel}
        - name: configure
          image: ghcr.io/flannel-io/flannel:lab
          command: [sh, -e, /config/configure.sh]
          volumeMounts:
            - {name: config, mountPath: /config}
            - {name: run, mountPath: /run/flannel}
            - {name: cni, mountPath: /etc/cni/net.d}
      volumes:
        - {name: config, configMap: {name: flannel}}
        - {name: run, hostPath: {path: /run/flannel, type: DirectoryOrCreate}}
        - {name: cni, hostPath: {path: /etc/cni/net.d, type: DirectoryOrCreate}}
