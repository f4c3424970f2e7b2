package runner

import (
	"strings"
	"testing"

	"github.com/joinery/joinery/runner/plan"
)

func TestDeferredEndpoint(t *testing.T) {
	for content, want := range map[string]string{
		"Prod-1a2b.elb.eu-west-1.amazonaws.com.\n": "prod-1a2b.elb.eu-west-1.amazonaws.com:6443",
		"10.0.0.4:443\r\n":                         "10.0.0.4:443",
		"FD00:0::2":                                "[fd00::2]:6443",
		"[fd00::2]":                                "[fd00::2]:6443",
		"[fd00::2]:8443":                           "[fd00::2]:8443",
		plan.EndpointPlaceholder + "\n":            "was never filled in",
		"\n":                                       "was never filled in",
		"https://api.example.com":                  "is not host[:port]",
		"api.example.com:0":                        "is not host[:port]",
		"10.0.0.256":                               "is not host[:port]",
		"10.0.o.4":                                 "is not host[:port]",
		"0.0.0.0":                                  "is not host[:port]",
		"${aws_lb.api.dns_name}":                   "is not host[:port]",
		"a.example\nb.example":                     "is not host[:port]",
	} {
		m := newNode(t)
		m.Put(plan.EndpointPath, content)
		p := plan.Plan{Role: plan.FirstControlPlane, Endpoint: plan.Deferred, Kubeadm: plan.Kubeadm{Cluster: []byte(`{"kind":"K"}`)}}
		if err := m.cli(nil, nil).fillEndpoint(&p); err != nil {
			if !strings.Contains(err.Error(), want) || !strings.Contains(want, " ") {
				t.Errorf("%q: got the error %q, want %q", content, err, want)
			}
		} else if p.Endpoint != want || string(p.Kubeadm.Cluster) != `{"controlPlaneEndpoint":"`+want+`","kind":"K"}` {
			t.Errorf("%q: got %q and %s, want %q", content, p.Endpoint, p.Kubeadm.Cluster, want)
		}
	}
}
