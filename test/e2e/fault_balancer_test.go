//go:build e2e && linux

package e2e

import (
	"testing"
	"time"

	"github.com/joinery/joinery/test/internal/lab"
	"github.com/joinery/joinery/test/internal/userdata"
)

const outage = 90 * time.Second

func TestFaultBalancerDown(t *testing.T) {
	for _, test := range []struct{ name, machine, cue string }{
		{"DuringInit", "cp1", "prepare: started"},
		{"BeforeTheAdd", "cp2", "prepare: started"},
		{"AfterTheAdd", "cp2", addedLearner},
	} {
		t.Run(test.name, func(t *testing.T) {
			spec := userdata.NewSpec(3, 1)
			if test.machine != "cp1" {
				spec = spec.Joining()
			}
			c := newCluster(t, spec)
			victim, worker := c.machine(test.machine), c.machine("w1")
			release := c.holdBack(c.machine("cp3"), worker)
			c.start()

			c.cue(victim, test.cue)
			c.must(c.Balancer.Down())
			added := len(victim.Console.Lines(addedLearner)) > 0
			if isDone(victim) || added != (test.cue == addedLearner) {
				t.Fatal("the fault missed its moment")
			}
			refused, err := c.Balancer.Firewall.Add(lab.Input, "tcp dport 6443 tcp flags syn", "accept")
			c.must(err)
			release()
			c.sleep(outage)

			c.assertHit("refused connections", refused.Hits)
			c.assertUnfinished(worker)
			// Only a lone founder must hear from it.
			if needs := test.machine == "cp1" && spec.Founders == 0; isDone(victim) == needs {
				t.Errorf("%s waited for the balancer: %t", victim.Name, !needs)
			}
			c.must(c.Balancer.Up())
			c.finish()
		})
	}
}

func TestFaultBalancerChecksOnlyTCP(t *testing.T) {
	c := newCluster(t, userdata.NewSpec(3, 2))
	c.must(c.Balancer.SetFlaws(lab.BalancerFlaws{TCPChecks: true}))
	// A real API server is open but unready for a few seconds. This backend stays so.
	unready, err := c.Create(lab.MachineSpec{Name: "unready", Address: lab.ControlPlaneAddress(4), Userdata: []byte(
		"#!/bin/sh\nsystemd-run python3 -m http.server 6443 --directory /var/empty\n")})
	c.must(err)
	misled, err := unready.Firewall.Add(lab.Input, "tcp dport 6443 tcp flags & psh == psh", "accept")
	c.must(err)
	c.start()
	c.finish()
	c.assertHit("requests sent to the unready backend", misled.Hits)
}

func TestFaultBalancerCannotHairpin(t *testing.T) {
	for name, endpoint := range map[string]string{"IP": lab.Endpoint, "DNS": lab.EndpointName + ":6443"} {
		t.Run(name, func(t *testing.T) {
			spec := userdata.NewSpec(3, 1)
			spec.Endpoint = endpoint
			c := newCluster(t, spec)
			c.DNS.Publish()
			c.must(c.Balancer.SetFlaws(lab.BalancerFlaws{NoHairpin: true}))
			c.start()
			c.finish()
			c.assertHit("connections left hanging", c.Balancer.HairpinDrops)
		})
	}
}
