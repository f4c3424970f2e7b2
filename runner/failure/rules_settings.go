package failure

// settingRules call for a repair and not a stop, since their wordings are too general to give up on.
var settingRules = []rule{
	{
		match: phrases{
			`invalid value \S+ given for ([\w.]+)`, `cannot parse (?:default )?ip address`,
			`not a valid textual representation of an ip`,
		},
		reason: "AddressSettingInvalid", action: Repair,
		cause:  "an address or a port in the configuration is not valid<: {1}>",
		advice: "Give advertiseAddress as a bare IP address, and bindPort as a number from 1 to 65535.",
	},
	{
		match:  phrases{`emulation version \S+ is not between`, `mincompatibilityversion version \S+ is not between`},
		reason: "EmulationVersionInvalid", action: Repair,
		cause:  "a component cannot emulate the version that it is set to",
		advice: "Take emulated-version out of its arguments, or use an official build of the cluster's version.",
	},
	{
		match:  phrases{`can't use upload-certs with an external ca`},
		reason: "CAKeysMissing", action: Repair,
		cause:  "certificates cannot be uploaded without the keys of their CAs",
		advice: "Leave out --upload-certs, and copy the certificates to each control plane.",
	},
	{
		match:  phrases{`does not exists\. please use 'kubeadm join phase`, `file does not exists or it is not valid`},
		reason: "PhaseFileMissing", action: Repair,
		cause:  "a file from an earlier phase is missing<: {path}>",
		advice: "Run the phases in order, on a control plane.",
	},
	{
		match: phrases{
			`failed to load kubelet drop-?in file`, `invalid node labels`, `unknown authorization mode`,
			`topology manager policy options? \S+ require`, `unsupported pull policy`, `error: initialize logging`,
			`unknown api groups`, `admission-plugins plugin "[^"]*" is unknown`, `is a required flag`, `is not a valid mode`,
			`error while parsing encryption provider`, `loading audit policy file: .*(?:decod|illegal|unknown)`,
		},
		reason: "ComponentSettingInvalid", action: Repair, rank: symptom, area: inKubelet,
		cause:  "a component rejects one of its settings",
		advice: "Correct the flag or the configuration field that the error names.",
	},
}
