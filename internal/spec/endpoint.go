package spec

import (
	"github.com/joinery/joinery/internal/node/hostport"
	"github.com/joinery/joinery/internal/spec/yamldoc"
	"github.com/joinery/joinery/runner/plan"
)

func checkEndpoint(s *Spec, top yamldoc.Place) {
	at := top.At("endpoint")
	if !required(at, s.Endpoint, "endpoint: api.example.com:6443") || s.Endpoint == plan.Deferred {
		return
	}
	endpoint, err := hostport.Parse(s.Endpoint, s.BindPort())
	if err != nil {
		at.Errorf("%v", err)
	}
	s.Endpoint = endpoint
}
