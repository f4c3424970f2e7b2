package containerd

import (
	"net/url"
	"strings"

	"github.com/joinery/joinery/runner/internal/machine/system"
	"github.com/joinery/joinery/runner/plan"
)

// writeMirrors needs no restart: containerd reads these files at each pull.
func (c Containerd) writeMirrors(dir string, mirrors map[string][]string) error {
	for registry, urls := range mirrors {
		if registry == plan.AnyRegistry {
			registry = "_default"
		}
		if err := c.replace(dir+"/"+registry+"/hosts.toml", hostsFile(urls)); err != nil {
			return err
		}
	}
	return nil
}

// hostsFile names no server, so that the registry itself is tried last.
func hostsFile(mirrors []string) string {
	text := system.Header
	for _, mirror := range mirrors {
		text += "\n[host." + quote(mirror) + "]\n  capabilities = [\"pull\", \"resolve\"]\n"
		// Otherwise containerd adds /v2 to the path.
		if parsed, err := url.Parse(mirror); err == nil && strings.Contains(parsed.Path+"/", "/v2/") {
			text += "  override_path = true\n"
		}
	}
	return text
}
