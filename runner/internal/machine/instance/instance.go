// Package instance reads facts about the machine from cloud-init's instance data,
// so that the runner never has to speak to a cloud's metadata service.
package instance

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"

	"github.com/joinery/joinery/internal/node/pattern"
)

// DataPath is the copy from which cloud-init has taken out every secret.
const DataPath = "/run/cloud-init/instance-data.json"

// Facts are those of one machine. The file is read only for a fact that needs it.
type Facts struct {
	Hostname string
	// Path is where the instance data is.
	Path string
}

// Expand fills in a pattern of package [pattern].
func (f Facts) Expand(text string) (string, error) { return pattern.Expand(text, f.lookup) }

func (f Facts) lookup(fact string) (string, error) {
	if fact == pattern.Hostname {
		return f.Hostname, nil
	}
	content, err := os.ReadFile(f.Path)
	if err != nil {
		return "", err
	}
	switch d := data(content); fact {
	case pattern.InstanceID:
		return d.instanceID()
	case pattern.Zone:
		return d.first("ds.meta_data.placement.availability_zone", "v1.availability_zone")
	case pattern.PrivateDNSName:
		return d.privateDNSName()
	case pattern.AzureName:
		return d.azureName()
	default:
		return d.first(fact)
	}
}

// data is a JSON document whose shape is each cloud's own.
type data json.RawMessage

// first returns the value at the first of the paths that has one.
func (d data) first(paths ...string) (string, error) {
	for _, path := range paths {
		if value := d.at(path); value != "" {
			return value, nil
		}
	}
	return "", fmt.Errorf("the instance data has no %s", paths[0])
}

// at returns the string or number at a dotted path, or nothing.
func (d data) at(path string) string {
	raw := json.RawMessage(d)
	for key := range strings.SplitSeq(path, ".") {
		raw = field(raw, key)
	}
	var text string
	if json.Unmarshal(raw, &text) == nil {
		return strings.TrimSpace(text)
	}
	var number json.Number
	_ = json.Unmarshal(raw, &number) // anything else is no value
	return number.String()
}

// field takes - and _ for the same, as cloud-init's templates do.
func field(object json.RawMessage, key string) json.RawMessage {
	var fields map[string]json.RawMessage
	_ = json.Unmarshal(object, &fields) // anything else has no fields
	for _, spelling := range []string{key, strings.ReplaceAll(key, "_", "-"), strings.ReplaceAll(key, "-", "_")} {
		if value, ok := fields[spelling]; ok {
			return value
		}
	}
	return nil
}
