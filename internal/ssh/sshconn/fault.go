package sshconn

import (
	"errors"
	"fmt"
)

// Kind says whether trying again can help.
type Kind int

// The kinds of fault.
const (
	// Permanent needs the user to change something.
	Permanent Kind = iota
	// Unreachable is a host that does not answer, or a connection that was lost.
	Unreachable
	// LoginRefused may pass on a host that is still being given its users.
	LoginRefused
	// Untrusted is a host key that is unknown, changed or revoked.
	Untrusted
)

// Fault is why a host cannot be worked on.
type Fault struct {
	Kind          Kind
	Cause, Advice string
}

func (f *Fault) Error() string {
	if f.Advice == "" {
		return f.Cause
	}
	return f.Cause + "; " + f.Advice
}

// AsFault takes any other error for a permanent fault.
func AsFault(err error) *Fault {
	if fault, ok := errors.AsType[*Fault](err); ok {
		return fault
	}
	return &Fault{Cause: err.Error()}
}

func faultf(kind Kind, advice, format string, args ...any) *Fault {
	return &Fault{Kind: kind, Cause: fmt.Sprintf(format, args...), Advice: advice}
}
