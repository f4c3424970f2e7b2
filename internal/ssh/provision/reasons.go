package provision

import (
	"github.com/joinery/joinery/internal/cli/display"
	"github.com/joinery/joinery/internal/node/event"
)

// The reasons that apply and reset add to those of the runner and of package sshconn. They appear in JSON.
const (
	// A host is refused.
	otherSecrets    event.Reason = "OtherSecrets"
	unsupportedHost event.Reason = "UnsupportedHost"
	duplicateHost   event.Reason = "DuplicateHost"
	needsReset      event.Reason = "NeedsReset"

	// A whole run is refused.
	hostUnusable        event.Reason = "HostUnusable"
	hostChanged         event.Reason = "HostChanged"
	twoFounders         event.Reason = "TwoFounders"
	controlPlaneMissing event.Reason = "ControlPlaneMissing"
	holdsEndpoint       event.Reason = "HoldsEndpoint"

	// Work on a host has failed.
	runnerUnavailable  event.Reason = "RunnerUnavailable"
	runnerFailed       event.Reason = "RunnerFailed"
	scriptNotRun       event.Reason = "ScriptNotRun"
	founderFailed      event.Reason = "FounderFailed"
	clusterUnreachable event.Reason = "ClusterUnreachable"
	apiRefused         event.Reason = "APIRefused"
	nodeUnproved       event.Reason = "NodeUnproved"
)

// printableError is how every error leaves this package, since any may quote a host.
type printableError struct{ error }

func (e printableError) Error() string { return display.Printable(e.error.Error()) }
func (e printableError) Unwrap() error { return e.error }

func makePrintable(err *error) {
	if *err != nil {
		*err = printableError{*err}
	}
}
