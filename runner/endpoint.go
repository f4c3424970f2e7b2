package runner

import (
	"errors"
	"fmt"
	"net"
	"os"
	"regexp"
	"strings"

	"github.com/joinery/joinery/internal/node/hostport"
	"github.com/joinery/joinery/runner/internal/machine/kubeadm"
	"github.com/joinery/joinery/runner/plan"
)

// mistypedAddress is a name whose last label is a number, as in 10.0.o.4.
var mistypedAddress = regexp.MustCompile(`(^|\.)[0-9]+(-[^.]*)?$`)

// fillEndpoint gives a plan the endpoint that was not known when it was made.
func (f files) fillEndpoint(p *plan.Plan) error {
	if p.Endpoint != plan.Deferred {
		return nil
	}
	const advice = "have Terraform or the template replace the placeholder in the userdata, or write host:port there and run `systemctl restart joinery`"
	content, err := os.ReadFile(f.endpoint)
	if err != nil && !errors.Is(err, os.ErrNotExist) {
		return err
	}
	text := strings.TrimSpace(string(content))
	if text == "" || text == plan.EndpointPlaceholder {
		return fmt.Errorf("the deferred endpoint in %s was never filled in; %s", f.endpoint, advice)
	}
	endpoint, err := hostport.Parse(text, 6443)
	if host, _, _ := net.SplitHostPort(endpoint); err != nil || net.ParseIP(host) == nil && mistypedAddress.MatchString(host) {
		return fmt.Errorf("the deferred endpoint in %s is %.80q, which is not host[:port]; %s", f.endpoint, text, advice)
	}
	p.Endpoint = endpoint
	if p.Role == plan.FirstControlPlane {
		p.Kubeadm.Cluster, err = kubeadm.WithEndpoint(p.Kubeadm.Cluster, endpoint)
	}
	return err
}
