package sshconn

import (
	"errors"
	"fmt"

	"github.com/joinery/joinery/internal/node/event"
)

// The reasons for a fault. They appear in JSON.
const (
	// Unreachable is a host that does not answer, or a connection that was lost. Trying again can help.
	Unreachable event.Reason = "Unreachable"
	// LoginRefused may pass on a host that is still being given its users.
	LoginRefused event.Reason = "LoginRefused"
	// Untrusted is a host key that is unknown, changed or revoked.
	Untrusted event.Reason = "HostKeyUntrusted"

	misconfigured     event.Reason = "SSHMisconfigured"
	forwardingRefused event.Reason = "ForwardingRefused"
	noRoot            event.Reason = "SudoRefused"
	scriptFailed      event.Reason = "ScriptFailed"
)

// Fault is why a host cannot be worked on.
type Fault struct {
	Reason        event.Reason
	Cause, Advice string
}

func (f *Fault) Error() string {
	if f.Advice == "" {
		return f.Cause
	}
	return f.Cause + "; " + f.Advice
}

// AsFault takes any other error for a fault with the reason that it carries, if any.
func AsFault(err error) *Fault {
	if fault, ok := errors.AsType[*Fault](err); ok {
		return fault
	}
	e := event.Of(err)
	return &Fault{Reason: e.Reason, Cause: e.Message, Advice: e.Advice}
}

func faultf(reason event.Reason, advice, format string, args ...any) *Fault {
	return &Fault{Reason: reason, Cause: fmt.Sprintf(format, args...), Advice: advice}
}
