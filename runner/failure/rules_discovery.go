package failure

var discoveryRules = []rule{
	{
		match:  phrases{`second kubeconfig from the \S+ configmap .*was different from the first`},
		reason: "ClusterInfoChanged", action: Retry, area: inAPI,
		cause:  "cluster-info changed between two requests",
		advice: "Try again. If it lasts, check that the endpoint leads to one cluster only.",
	},
	{
		match: phrases{
			`malformed kubeconfig in the \S+ configmap`, `couldn't parse the kubeconfig file in the`,
			`isn't set up for token bootstrapping`,
		},
		reason: "ClusterInfoMalformed", action: Repair, area: inAPI,
		cause:  "cluster-info holds no usable kubeconfig",
		advice: "Run `kubeadm init phase bootstrap-token` on a control plane, which writes it again.",
	},
	{
		match: phrases{
			`error trying to fetch discovery kubeconfig`, `provided kubeconfig file (?:is malformed|must have at least one)`,
			`could not find authentication credentials for the tls bootstrap`, `tls bootstrap kubeconfig is malformed`,
		},
		reason: "DiscoveryFileUnusable", action: Repair,
		cause:  "the discovery file cannot be used",
		advice: "It must be a kubeconfig with the cluster's address and CA. Give it credentials, or set tlsBootstrapToken.",
	},
	{
		match: phrases{
			`configmap: \S+ key value pair missing`, `no kubelet component config found`,
			`failed to decode cluster configuration data`,
		},
		reason: "StoredConfigUnreadable", action: Repair, area: inAPI,
		cause:  "the configuration stored in the cluster is incomplete or unreadable",
		advice: "Check that kubeadm has the cluster's version. Then run `kubeadm init phase upload-config all` with the right --config on a control plane.",
	},
	{
		match:  phrases{`token with id \S+ already exists`},
		reason: "TokenExists", action: Repair, rank: leftover,
		cause:  "a bootstrap token with that ID already exists",
		advice: "Use it as it is, or delete it with `kubeadm token delete` first.",
	},
	{
		match:  phrases{`clusterrolebinding for the \S+ group is missing but there is no`},
		reason: "AdminBindingMissing", action: Repair,
		cause:  "admin.conf has no rights, and super-admin.conf is missing",
		advice: "Run `kubeadm init phase kubeconfig super-admin`, then the failed phase again.",
	},
}
