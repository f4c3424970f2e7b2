package failure

var configRules = []rule{
	{
		// These files are kubeadm's own, so a fault in them is a write that was cut short, not a user's mistake.
		match: phrases{
			`failed to unmarshal manifest for`, `kubelet config file "[^"]*" was empty`, `couldn't parse as pod`,
			`could not process manifest file`,
			`does not contain the +expected prefix`,
		},
		reason: "ManifestDamaged", action: Repair,
		cause:  "a manifest or a configuration file on the machine is damaged<: {path}>",
		advice: "It was probably half written. Move it aside and run the phase that writes it again.",
	},
	{
		match:  phrases{`unknown (?:shorthand )?flag:? '?(-*[\w-]+)`, `flag provided but not defined: (\S+)`},
		reason: "FlagUnknown", action: Stop,
		cause:  "a program was given a flag that this version does not have<: {1}>",
		advice: "Take the flag out of the extra arguments, or out of /etc/default/kubelet, or use the setting that replaced it.",
	},
	{
		match: phrases{
			`unrecognized feature[ -]gate(?: key)?:? (\w+)`, `cannot set feature gate (\w+)`, `is not a valid feature name`,
		},
		reason: "FeatureGateUnknown", action: Stop,
		cause:  "a feature gate is unknown or locked in this version<: {1}>",
		advice: "Take the gate out of the configuration.",
	},
	{
		match:  phrases{`unknown field "([^"]+)"`, `strict decoding error(?:: unknown field "([^"]+)")?`},
		reason: "ConfigFieldUnknown", action: Stop,
		cause:  "the configuration has a field that this version does not know<: {1}>",
		advice: "Correct the field's spelling and indentation. `kubeadm config validate` checks a file.",
	},
	{
		match: phrases{
			`error converting yaml to json`, `yaml: line \d+`, `yaml: unmarshal errors`,
			`cannot unmarshal \w+ into go struct field (\S+)`, `error unmarshaling configuration`, `kind and apiversion is mandatory`, `object 'kind' is missing`,
			`invalid configuration for groupversionkind`, `could not interpret groupversionkind`,
		},
		unless: phrases{`failed loading yaml blob`, `error loading config file`, `kubeconfig`, `.conf"`},
		when:   phrases{`yaml`, `config`, `kind`},
		reason: "ConfigMalformed", action: Stop,
		cause:  "the configuration is not well-formed< at {1}>",
		advice: "Correct the YAML at the place that the error names. `kubeadm config validate` checks a file.",
	},
	{
		match: phrases{
			`can not mix '--config' with`, `unknown command "[^"]*" for "kubeadm`, `accepts at most \d+ arg`,
			`invalid phase name`, `invalid argument "[^"]*" for "--`, `flag needs an argument`,
			`don't specify individual checks if 'all' is used`,
		},
		reason: "CommandLineInvalid", action: Stop,
		cause:  "the command line is not valid",
		advice: "Correct the arguments that the error names. With --config, settings belong in the file.",
	},
	{
		match:  phrases{`doesn't have a stable controlplaneendpoint`},
		reason: "ControlPlaneEndpointUnset", action: Repair,
		cause:  "the cluster was made without a controlPlaneEndpoint",
		advice: "Set controlPlaneEndpoint in the kubeadm-config ConfigMap and add it to the API server's certificate before adding control planes.",
	},
	{
		match: phrases{
			`must be a valid ip address or a valid rfc-1123 dns`, `hostport \S+ .*must be a valid`,
			`port must be a valid number`, `invalid controlplaneendpoint`, `too many colons in address`,
		},
		reason: "EndpointMalformed", action: Stop,
		cause:  "the endpoint is not a valid host and port",
		advice: "Write it as host or host:port, with no scheme or path, and with an IPv6 address in brackets.",
	},
	{
		match: phrases{
			`couldn't parse subnet`, `invalid cidr address`, `specified (?:service )?subnet is too`,
			`subnet (?:with \S+ )?is too (?:small|large)`, `size of pod subnet with mask`,
			`pod subnet mask .* difference is too large`, `mask size of cluster cidr must be`,
			`expected one \(ipv4 or ipv6\) cidr`, `service ip family .* must match public address family`,
			`specified --service-cluster-ip-range is too large`,
		},
		reason: "SubnetInvalid", action: Stop,
		cause:  "the pod or service range is not valid",
		advice: "Give each as a CIDR of a workable size, at most one for each IP family, with the family of the machine's address first.",
	},
	{
		match:  phrases{`cannot use "([^"]*)" as the bind address`, `couldn't use "([^"]*)" as "apiserver-advertise-address"`},
		reason: "AdvertiseAddressInvalid", action: Stop,
		cause:  "the API server cannot advertise the address< {1}>",
		advice: "Set advertiseAddress to an IP address of this machine that is not loopback.",
	},
	{
		match:  phrases{`bootstrap token "?.*was not of the form`, `the bootstrap token is invalid`, `token .* was not of form`},
		reason: "TokenMalformed", action: Stop,
		cause:  "the bootstrap token is malformed",
		advice: "A token is six and then sixteen lower-case letters or digits, with a dot between. Copy it again from `kubeadm token create`.",
	},
	{
		match: phrases{
			`using token-based discovery without (?:discoverytoken)?cacerthashes can be unsafe`,
			`bootstraptoken or file must be set`, `discovery-token-unsafe-skip-ca-verification.* to continue`,
			`discovery token ca certificate hash: `, `invalid discovery token ca certificate hash`, `invalid (?:public key )?hash, expected`,
			`expected a \d+ byte sha-256 hash`, `unknown hash function`,
		},
		reason: "DiscoverySettingsInvalid", action: Stop,
		cause:  "the discovery settings are incomplete or malformed",
		advice: "Give the endpoint, the token and the CA's hash as `kubeadm token create --print-join-command` prints them.",
	},
	{
		match: phrases{
			`could not (?:apply|list|read|parse) (?:the following )?patch`, `failed to patch (?:static pod|kubelet)`,
			`error reading patches`, `could not read target files from path`,
		},
		reason: "PatchFailed", action: Repair,
		cause:  "a kubeadm patch cannot be read or applied",
		advice: "Check the patches directory, the files' names and their contents.",
	},
	{
		match: phrases{
			`no initconfiguration or clusterconfiguration kind`, `no joinconfiguration (?:kind )?found`,
			`unable to read config from`, `is specified twice in yaml`,
			`unknown configuration (?:apis|schema)`, `didn't recognize types with groupversionkind`,
		},
		reason: "ConfigFileMissing", action: Repair,
		cause:  "kubeadm's configuration file is missing or of the wrong kind",
		advice: "Check the path after --config. Init needs an InitConfiguration or a ClusterConfiguration, and join a JoinConfiguration.",
	},
	{
		match: phrases{
			`failed to validate kubelet (?:configuration|flags)`, `invalid (?:kubelet )?configuration: .*\(--[\w-]+\)`,
			`failed to load kubelet config file.*failed to decode`,
		},
		reason: "KubeletConfigInvalid", action: Stop, area: inKubelet,
		cause:  "the kubelet rejects its configuration",
		advice: "Correct the KubeletConfiguration field that `journalctl -u kubelet` names.",
	},
	{
		match:  phrases{`: invalid value: `, `: required value`, `: unsupported value: `},
		unless: phrases{`" is invalid: `},
		reason: "ConfigValueInvalid", action: Repair,
		cause:  "a value in the configuration is not valid<: {field}>",
		advice: "Correct the field that the error names, or the cluster's policy that demands it. `kubeadm config validate` checks a file.",
	},
}
