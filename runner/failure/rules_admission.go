package failure

// admissionRules come first, since a webhook's or a policy's message may read like any other fault.
var admissionRules = []rule{
	{
		match: phrases{
			`admission webhook "([^"]+)" denied`, `failed calling (?:admission )?webhook "([^"]+)"`,
			`validatingadmissionpolicy '([^']+)'`,
		},
		reason: "AdmissionDenied", action: Repair, rank: passing, area: inAPI,
		cause:  "an admission webhook or policy< {1}> blocks the request",
		advice: "Meet its demand or bring it back up, or exempt nodes and the kube-system namespace from it.",
	},
}
