# A client on w2 asks a Service, by name, for a page that only a pod on w1 has.
apiVersion: v1
kind: Service
metadata: {name: server}
spec:
  selector: {app: server}
  ports: [{port: 80, targetPort: 8080}]
---
apiVersion: v1
kind: Pod
metadata:
  name: server
  labels: {app: server}
spec:
  nodeSelector: {kubernetes.io/hostname: w1}
  containers:
    - name: server
      image: docker.io/library/busybox:lab
      args: [-ec, 'mkdir /www; echo "hello from $NODE" >/www/index.html; exec httpd -f -p 8080 -h /www']
      env:
        - {name: NODE, valueFrom: {fieldRef: {fieldPath: spec.nodeName}}}
---
apiVersion: v1
kind: Pod
metadata: {name: client}
spec:
  nodeSelector: {kubernetes.io/hostname: w2}
  restartPolicy: Never
  containers:
    - name: client
      image: docker.io/library/busybox:lab
      args: [-c, 'until timeout 5 wget -O /dev/termination-log http://server.default.svc.cluster.local; do sleep 1; done']
