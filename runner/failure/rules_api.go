package failure

var apiRules = []rule{
	{
		match:  phrases{`the object has been modified`, `operation cannot be fulfilled on`},
		reason: "ObjectConflict", action: Retry, rank: passing, area: inAPI,
		cause:  "another client changed the same object at the same moment",
		advice: "Try again.",
	},
	{
		match:  phrases{`server has received too many requests`, `429 too many requests`, `too many requests, please try again`},
		reason: "ServerOverloaded", action: Wait, rank: passing, area: inAPI,
		cause:  "the server< at {address}> is overloaded",
		advice: "Wait and try again. Start fewer machines at once, or use larger control planes.",
	},
	{
		match: phrases{
			`server is currently unable to handle the request`, `apiserver (?:is )?(?:not ready|shutting down)`,
			`storage is \(re\)initializing`, `request has been made before all known http paths`,
			`\[-\]etcd\S* failed`, `\[-\]poststarthook\S* failed`, `readyz check failed`, `healthz check failed`,
			`namespaces "kube-(?:system|public)" not found`, `not yet ready to handle request`,
		},
		reason: "APIServerNotReady", action: Wait, rank: passing, area: inAPI,
		cause:  "the API server is not ready yet",
		advice: "Wait for it. Have the balancer check HTTPS /readyz, since a TCP check passes too early.",
	},
	{
		match: phrases{
			`server was unable to return a response in the time allotted`, `request did not complete within`,
			`an error on the server \(`, `internal error occurred`, `http: handler timeout`,
			`server cannot complete the requested operation at this time`, `502 bad gateway`, `503 service unavailable`,
			`504 gateway time`, `500 internal server error`, `returned error: 5\d\d`,
		},
		reason: "ServerError", action: Retry, rank: passing, area: inAPI,
		cause:  "the server< at {address}> or its balancer failed to answer",
		advice: "Try again. If it lasts, check the health of the balancer's backends and of etcd.",
	},
	{
		match:  phrases{`" is invalid: (\S+): `},
		reason: "ObjectInvalid", action: Repair, rank: passing, area: inAPI,
		cause:  "the API server rejects an object as invalid<: {1}>",
		advice: "Correct the setting behind that field. It may differ from what an earlier attempt stored, such as the service range.",
	},
	{
		match: phrases{
			`server could not find the requested resource`, `couldn't get version/kind; json parse error`,
			`invalid character '<' looking for beginning of value`,
		},
		reason: "NotAnAPIServer", action: Repair, rank: passing, area: inAPI,
		cause:  "something other than this version's API server answers< at {address}>",
		advice: "Check the endpoint's host and port, where the balancer sends it, and that kubeadm has the cluster's version.",
	},
	{
		match:  phrases{`localhost:8080 was refused`, `http://localhost:8080/`},
		reason: "KubeconfigUnset", action: Repair, rank: passing,
		cause:  "the client has no kubeconfig, and fell back to localhost:8080",
		advice: "Set KUBECONFIG, which on a control plane is /etc/kubernetes/admin.conf.",
	},
}
