// Package journal keeps, on disk, the few facts that the runner cannot observe.
package journal

import (
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"sync"

	"github.com/joinery/joinery/internal/atomicfile"
)

// version is the newest journal format that this release reads and the one it writes.
const version = 1

// Decision is a first control plane's answer to "found or join?".
type Decision string

// The decisions.
const (
	Found Decision = "found"
	Join  Decision = "join"
)

// Preflight is the step after which a machine has begun to be built. Like the name of
// every step that a journal holds, it is part of the format.
const Preflight = "preflight"

// State is the content of a journal.
type State struct {
	Version int `json:"version"`
	// ID stands for this disk in the join lock and in the claim on the node's name.
	ID string `json:"id"`
	// Owner ties the journal to one cluster and one kind of role.
	Owner string `json:"owner,omitempty"`

	Name    string `json:"name,omitempty"`
	Address string `json:"address,omitempty"`

	Decision Decision `json:"decision,omitempty"`
	// EtcdToken makes this founding's etcd differ from every other's.
	EtcdToken string `json:"etcdToken,omitempty"`
	// ClusterUID is the UID of kube-system, as first seen.
	ClusterUID string `json:"clusterUID,omitempty"`
	// Peers are the control planes' hosts, as last seen.
	Peers []string `json:"peers,omitempty"`
	// MemberID is the etcd member that any data on this disk belongs to.
	MemberID string `json:"memberID,omitempty"`
	// EtcdClusterID is that member's cluster.
	EtcdClusterID string `json:"etcdClusterID,omitempty"`

	// Passed lists the steps that ended well and leave no other proof of it.
	Passed      []string `json:"passed,omitempty"`
	FailureHook bool     `json:"failureHookRan,omitempty"`
}

// Journal is a State and its file. It is safe for concurrent use.
type Journal struct {
	path  string
	mu    sync.Mutex
	state State
}

// Open reads the journal at path. A new one is written with its first Update.
func Open(path string) (*Journal, error) {
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return &Journal{path: path, state: State{Version: version, ID: rand.Text()}}, nil
	}
	if err != nil {
		return nil, err
	}
	state, err := Parse(data)
	if err != nil {
		return nil, fmt.Errorf("%s %w", path, err)
	}
	return &Journal{path: path, state: state}, nil
}

// Parse reads a journal. Its errors follow the file's name.
func Parse(data []byte) (State, error) {
	var state State
	err := json.Unmarshal(data, &state)
	if state.Version > version {
		return State{}, fmt.Errorf("has version %d, but this runner reads up to version %d; install the newer runner again",
			state.Version, version)
	}
	if err != nil || state.Version < 1 || state.ID == "" || !slices.Contains([]Decision{"", Found, Join}, state.Decision) {
		return State{}, errors.New("is damaged, and without it the runner cannot tell what it has done here; restore it, or replace the machine")
	}
	return state, nil
}

// State returns a copy of what is on disk.
func (j *Journal) State() State {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.state.clone()
}

// Update makes a change. If it cannot be written, it has not happened.
func (j *Journal) Update(change func(*State)) error {
	j.mu.Lock()
	defer j.mu.Unlock()
	next := j.state.clone()
	change(&next)
	data, err := json.MarshalIndent(next, "", "  ")
	if err != nil {
		return err
	}
	if err := atomicfile.Ensure(j.path, append(data, '\n'), 0o600); err != nil {
		return fmt.Errorf("writing the journal: %w", err)
	}
	j.state = next
	return nil
}

// Passed reports whether step has ended well.
func (j *Journal) Passed(step string) bool {
	return slices.Contains(j.State().Passed, step)
}

// Pass records that step has ended well.
func (j *Journal) Pass(step string) error {
	return j.Update(func(s *State) {
		if !slices.Contains(s.Passed, step) {
			s.Passed = append(s.Passed, step)
		}
	})
}

// Forget records that step has to be done again.
func (j *Journal) Forget(step string) error {
	return j.Update(func(s *State) {
		s.Passed = slices.DeleteFunc(s.Passed, func(name string) bool { return name == step })
	})
}

func (s State) clone() State {
	s.Peers, s.Passed = slices.Clone(s.Peers), slices.Clone(s.Passed)
	return s
}
