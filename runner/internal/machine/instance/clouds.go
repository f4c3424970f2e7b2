package instance

import "strings"

func (d data) instanceID() (string, error) {
	return d.first("ds.meta_data.instance_id", "v1.instance_id")
}

// privateDNSName is the name by which the cloud controllers of AWS and Outscale know a machine.
func (d data) privateDNSName() (string, error) {
	// DHCP options with several domains give several words.
	names, err := d.first("ds.meta_data.local_hostname")
	if err != nil {
		return "", err
	}
	name := strings.Fields(names)[0]
	short, domain, _ := strings.Cut(name, ".")
	if id, _ := d.instanceID(); short == id {
		return id, nil
	}
	// A domain from DHCP options shows in the metadata, but not in the cloud's own record.
	switch region := d.at("v1.region"); {
	case region == "" || domain == "ec2.internal" || strings.HasSuffix(domain, ".compute.internal"):
		return name, nil
	case region == "us-east-1":
		return short + ".ec2.internal", nil
	default:
		return short + "." + region + ".compute.internal", nil
	}
}

// azureName is the name by which Azure's cloud controller knows a machine.
func (d data) azureName() (string, error) {
	const compute = "ds.meta_data.imds.compute."
	path := compute + "name"
	if d.at(compute+"vmScaleSetName") != "" {
		path = compute + "osProfile.computerName"
	}
	name, err := d.first(path)
	return strings.ToLower(name), err
}
