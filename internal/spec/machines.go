package spec

import "github.com/joinery/joinery/internal/yamldoc"

// SSH says how to log in to a machine.
type SSH struct{}

// Machine is an existing machine, reached over SSH.
type Machine struct {
	Address        string `json:"address"`
	PrivateAddress string `json:"privateAddress"`
}

func checkMachines(*Spec, yamldoc.Place) {}
