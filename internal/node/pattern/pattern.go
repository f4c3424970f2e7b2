// Package pattern is the small language of node names and provider IDs: text in
// which {fact} stands for a fact about the machine. The runner links it.
package pattern

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// The facts that have a name. Any other is a path into cloud-init's instance data.
const (
	Hostname   = "hostname"
	InstanceID = "instanceID"
	Zone       = "zone"
	// PrivateDNSName is EC2's, or the instance ID under resource-based naming.
	PrivateDNSName = "privateDNSName"
	// AzureName is the VM's name, or its computer name in a scale set.
	AzureName = "azureName"
)

var (
	named     = []string{Hostname, InstanceID, Zone, PrivateDNSName, AzureName}
	reference = regexp.MustCompile(`\{[^{}]*\}`)
	path      = regexp.MustCompile(`^(ds|v1)(\.[\w-]+)+$`)
)

// Expand replaces each {fact} with what lookup says of it.
func Expand(pattern string, lookup func(fact string) (string, error)) (expanded string, err error) {
	if strings.ContainsAny(reference.ReplaceAllString(pattern, ""), "{}") {
		return "", fmt.Errorf("a brace has no partner; write a fact as {%s}", Hostname)
	}
	expanded = reference.ReplaceAllStringFunc(pattern, func(match string) (value string) {
		switch fact := strings.Trim(match, "{}"); {
		case err != nil:
		case slices.Contains(named, fact) || path.MatchString(fact):
			value, err = lookup(fact)
		default:
			err = fmt.Errorf("%s is not a fact; use {%s}, or a path in cloud-init's instance data such as {ds.meta_data.instance_id}",
				match, strings.Join(named, "}, {"))
		}
		return value
	})
	return expanded, err
}
