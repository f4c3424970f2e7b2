package runner

import (
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"regexp"
	"strings"

	"github.com/joinery/joinery/internal/node/event"
	"github.com/joinery/joinery/internal/node/hostport"
	"github.com/joinery/joinery/internal/node/journal"
	"github.com/joinery/joinery/runner/internal/machine/kubeadm"
	"github.com/joinery/joinery/runner/internal/ops"
	"github.com/joinery/joinery/runner/plan"
)

// readPlan leaves a deferred endpoint as it is.
func (c cli) readPlan() (*plan.Plan, error) {
	data, err := os.ReadFile(c.host.Root + plan.Path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, errNoPlan
	case errors.Is(err, fs.ErrPermission):
		return nil, fmt.Errorf("%w; run this as root", err)
	case err != nil:
		return nil, event.PlanInvalid.Stop(err.Error(), "")
	}
	p, err := plan.Parse(data)
	if err != nil {
		return nil, event.PlanInvalid.Stop(err.Error(), "")
	}
	c.host.Redactor.Hide(p.Secrets.WorkerToken)
	c.closeWindowIfLeft(p)
	return p, nil
}

var errNoPlan = event.PlanInvalid.Stop("there is no plan at "+plan.Path, "boot this machine with userdata from `joinery generate`")

// newEnv completes a plan with what was not known when it was made.
func (c cli) newEnv(p *plan.Plan, j *journal.Journal) (ops.Env, error) {
	if err := c.fillEndpoint(p); err != nil {
		return ops.Env{}, err
	}
	return ops.NewEnv(p, j, c.host)
}

// mistypedAddress is a name whose last label is a number, as in 10.0.o.4.
var mistypedAddress = regexp.MustCompile(`(^|\.)[0-9]+(-[^.]*)?$`)

func (c cli) fillEndpoint(p *plan.Plan) error {
	if p.Endpoint != plan.Deferred {
		return nil
	}
	const advice = "have Terraform or the template replace the placeholder in the userdata, or write host:port there and run `systemctl restart joinery`"
	text := strings.TrimSpace(c.host.Read(plan.EndpointPath))
	if text == "" || text == plan.EndpointPlaceholder {
		return event.PlanInvalid.Stop("the deferred endpoint in "+plan.EndpointPath+" was never filled in", advice)
	}
	endpoint, err := hostport.Parse(text, 6443)
	if host, _, _ := net.SplitHostPort(endpoint); err != nil || net.ParseIP(host) == nil && mistypedAddress.MatchString(host) {
		return event.PlanInvalid.Stop(fmt.Sprintf("the deferred endpoint in %s is %.80q, which is not host[:port]", plan.EndpointPath, text), advice)
	}
	p.Endpoint = endpoint
	if p.MayFound() {
		p.Kubeadm.Cluster, err = kubeadm.WithEndpoint(p.Kubeadm.Cluster, endpoint)
	}
	return ops.BadPlan(err)
}
