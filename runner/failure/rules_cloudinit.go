package failure

var cloudInitRules = []rule{
	{
		match: phrases{
			`unhandled non-multipart \(`, `unhandled unknown content-type`, `failed loading yaml blob`,
			`failed at merging in cloud config part`, `failed to shellify`,
		},
		reason: "UserdataUnreadable", action: Repair, area: inCloudInit,
		cause:  "cloud-init could not read the userdata",
		advice: "Pass the file byte for byte, encoded once, and check it with `cloud-init schema --system`.",
	},
	{
		match: phrases{
			`network-config failed schema validation`, `failed to rename devices`,
			`failed to (?:apply|bring up|render) network`,
		},
		reason: "NetworkConfigRejected", action: Repair, area: inNetworkConfig,
		cause:  "cloud-init could not apply the network configuration",
		advice: "Check it with `cloud-init schema --system`, and that its names and MAC addresses, in quotes, are this machine's.",
	},
	{
		match: phrases{
			`did not find any data source`, `no instance datasource found`, `no datasource found`, `used fallback datasource`,
		},
		reason: "DataSourceMissing", action: Repair, area: inMetadata,
		cause:  "cloud-init found no data source, and so no userdata",
		advice: "Check that the image supports this platform, and that the metadata service answers or the seed disk, labelled cidata, is attached.",
	},
	{
		match: phrases{
			`calling 'http\S+(?:meta-?data|/openstack|/api/token)\S* failed`, `giving up on md from`,
			`no active metadata service found`,
		},
		reason: "MetadataServiceUnreachable", action: Wait, rank: passing, area: inMetadata,
		cause:  "cloud-init cannot reach the metadata service< at {address}>",
		advice: "Check the machine's network and its route to that address, or pass the userdata on a config drive.",
	},
}
