package provision

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/joinery/joinery/internal/node/event"
	"github.com/joinery/joinery/internal/node/journal"
)

// The limits are those of `joinery-runner leave`.
const (
	// checkLimit covers an election in etcd.
	checkLimit      = 15 * time.Second
	stepLimit       = 5 * time.Minute
	forcedStepLimit = time.Minute
	retryEvery      = 500 * time.Millisecond
)

// removeWorker drains a worker from here, has it clean itself, and then deletes its Node. The worker is given no credentials.
func (r *resetRun) removeWorker(ctx context.Context, ses *session) (outcome event.Event, err error) {
	// A runner that is at work may have got further since the first look.
	f, err := ses.survey(ctx, r.Cluster)
	if err != nil {
		return outcome, err
	}
	node, err := r.newWorkerNode(ses, f)
	if err != nil {
		return outcome, err
	}
	defer node.close()
	limit := cmp.Or(r.StepLimit, stepLimit)
	if r.Force {
		limit = cmp.Or(r.StepLimit, forcedStepLimit)
	}

	// skipped is what --force has gone on without.
	var skipped []string
	step := func(name string, limit time.Duration, attempt func(context.Context) error) (passed bool, _ error) {
		err := node.retry(ctx, name, limit, attempt)
		if err == nil || ctx.Err() != nil || !errors.As(err, new(*event.Error)) {
			return err == nil, err
		}
		e := event.Of(err)
		if !r.Force {
			return false, event.Fail(e.Reason, e.Message, e.Advice+"; --force goes on regardless")
		}
		ses.progress(name, e.Message+"; going on, because of --force")
		skipped = append(skipped, name+": "+e.Message)
		return false, nil
	}

	inCluster := f.mayHaveNode()
	if inCluster {
		if inCluster, err = step("check", min(limit, checkLimit), node.check); err != nil {
			return outcome, err
		}
	}
	outcome = event.Event{State: event.Done, Message: "this machine has left cluster " + r.name}
	if f.hasPlan() || f.leaving {
		if inCluster {
			if _, err := step("drain", limit, node.drain); err != nil {
				return outcome, err
			}
			identity, _ := json.Marshal(node.identity) // it holds nothing that can fail
			if err := ses.run(ctx, r.script("begin-reset", variable{"identity", string(identity)})); err != nil {
				return outcome, err
			}
		}
		if outcome, err = r.leave(ctx, ses, true, false); err != nil {
			return outcome, err
		}
	}
	if inCluster {
		if _, err := step("deregister", limit, node.deregister); err != nil {
			return outcome, err
		}
	}
	switch {
	case len(skipped) > 0:
		outcome.Advice = "--force went on past " + strings.Join(skipped, "; and ") + "; see `kubectl get nodes` for a Node that is left to delete"
	case node.foreign:
		outcome.Advice = "the Node " + node.identity.Name + " is another machine's, and stays"
	}
	return outcome, ses.run(ctx, r.script("end-reset"))
}

// retry makes attempts for so long. It returns an [event.Error], unless the host itself is lost.
func (n *workerNode) retry(ctx context.Context, step string, limit time.Duration, attempt func(context.Context) error) error {
	n.ses.relay(event.Event{State: event.Running, Step: step, Message: "started", Kind: event.Started})
	for began, reconnect := time.Now(), true; ; {
		// The API's connection may be carried by this one.
		if reconnect {
			if err := n.ses.run(ctx, ":"); err != nil {
				return err
			}
			n.conn.Store(n.ses.conn)
		}
		err := attempt(ctx)
		if err == nil || ctx.Err() != nil {
			return err
		}
		e := n.explain(err)
		switch {
		case e.Reason == nodeUnproved, e.State == event.Stopped:
			return &event.Error{Event: e}
		case time.Since(began) >= limit:
			return event.Fail(e.Reason, fmt.Sprintf("gave up after %s: %s", limit, e.Message), e.Advice)
		}
		e.State, e.Step, reconnect = event.Running, step, e.Reason == clusterUnreachable
		n.ses.relay(e)
		select {
		case <-time.After(retryEvery):
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

// identity is who a worker says that it is, even after it has been cleaned.
func (f *facts) identity() journal.State {
	state := f.journal
	if state.Name == "" && f.pending != nil {
		state = *f.pending
	}
	return journal.State{Version: state.Version, ID: state.ID, Name: state.Name, Address: state.Address, ClusterUID: state.ClusterUID}
}

// mayHaveNode is false for a worker that can be cleaned without the cluster. What a clone has there is the original's.
func (f *facts) mayHaveNode() bool {
	built := slices.Contains(f.journal.Passed, journal.Preflight) || f.pending != nil
	return built && !f.cloned && f.identity().Name != ""
}
