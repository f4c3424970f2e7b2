package event

import "errors"

// Error is an attempt that did not succeed, for a cause that is known. Whoever runs
// the attempt adds the step, and the state unless that is [Stopped].
type Error struct {
	Event
	// Urgent shows a wait's advice at once, since no ordinary boot goes through it.
	Urgent bool
}

func (e *Error) Error() string { return e.Text() }

// Wait says that nothing can be done until something else happens. what follows the words
// "waiting for", and should not change from one look to the next. Looking must be cheap.
func Wait(reason Reason, what, advice string) error {
	return &Error{Event: Event{Kind: Waiting, Reason: reason, Message: "waiting for " + what, Advice: advice}}
}

// Alert is an urgent [Wait].
func Alert(reason Reason, what, advice string) error {
	return &Error{Event: Event{Kind: Waiting, Reason: reason, Message: "waiting for " + what, Advice: advice}, Urgent: true}
}

// Fail is an attempt that failed, and is to be made again.
func Fail(reason Reason, cause, advice string) error {
	return &Error{Event: Event{Kind: Failed, Reason: reason, Message: cause, Advice: advice}}
}

// Of returns the event in an error. Any other error is a failure with no reason.
func Of(err error) Event {
	if known, ok := errors.AsType[*Error](err); ok {
		return known.Event
	}
	if err == nil {
		return Event{}
	}
	return Event{Kind: Failed, Message: err.Error()}
}

// IsWait reports whether err is from [Wait] or [Alert].
func IsWait(err error) bool { return Of(err).Kind == Waiting }

// IsStop reports whether err is from [Fatal.Stop].
func IsStop(err error) bool { return Of(err).State == Stopped }
