package failure

var waitRules = []rule{
	{
		match: phrases{
			`kubelet is not healthy after`, `kubelet isn't running or healthy`, `waiting for a healthy kubelet`,
			`failed while waiting for the kubelet to start`, `:10248/healthz`, `:10255/healthz`,
		},
		reason: "KubeletUnhealthy", action: Wait, rank: symptom, area: inKubelet,
		cause:  "the kubelet did not become healthy",
		advice: "The reason is in `journalctl -u kubelet`. The usual ones are swap, a flag that it does not know, and missing cgroups.",
	},
	{
		match: phrases{
			`kube-(?:apiserver|controller-manager|scheduler) (?:check failed at|is not healthy after)`, `api server is not healthy after`,
			`failed while waiting for the control plane to start`, `couldn't initialize a kubernetes cluster`,
			`could not initialize a kubernetes cluster`,
			`phase wait-control-plane(?:$|: .*(?:timed out|deadline))`,
		},
		unless: phrases{`cannot obtain client`},
		reason: "ControlPlaneUnhealthy", action: Wait, rank: symptom, area: inKubelet,
		cause:  "the control plane's pods did not become healthy",
		advice: "Read `journalctl -u kubelet`, then `crictl ps -a` and `crictl logs`. The usual reasons are the pause image, the cgroup driver, a wrong advertise address and an endpoint that is not up.",
	},
	{
		match: phrases{
			`error uploading crisocket`, `error writing cri ?socket`, `error applying control-plane label`,
			`error (?:marking|uploading) (?:the )?(?:control-plane|master)`,
		},
		when:   phrases{`timed out waiting`, `deadline exceeded`, `rate limiter`},
		unless: phrases{`dial tcp`, `"https://`},
		reason: "NodeRegistrationTimeout", action: Wait, rank: symptom, area: inAPI,
		cause:  "the kubelet did not register its Node in time",
		advice: "Check in `journalctl -u kubelet` that the kubelet runs, can reach the endpoint, and uses the node name that kubeadm does.",
	},
	{
		match: phrases{
			`phase (?:kubelet-start|kubelet-wait-bootstrap): .*(?:timed out waiting for the condition|context deadline exceeded)`,
			`failed (?:while waiting for|to perform) (?:the )?tls bootstrap`,
			`certificate signing request .*(?:timed out|not approved)`,
		},
		unless: phrases{`"https://`},
		reason: "TLSBootstrapTimeout", action: Wait, rank: symptom, area: inAPI,
		cause:  "the kubelet did not finish its TLS bootstrap",
		advice: "Read `journalctl -u kubelet`. Check that it reaches the endpoint, and with `kubectl get csr` that its request is approved and issued.",
	},
	{
		match:  phrases{`unable to create clusterrolebinding: (?:client rate limiter|context deadline|timed out)`},
		reason: "OwnEndpointUnreachable", action: Wait, rank: symptom, area: inAPI,
		cause:  "the endpoint cannot be reached from this control plane",
		advice: "Check that the balancer has this machine as a healthy backend, and that it lets a backend connect to itself.",
	},
}
