package lock

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"net/http"
	"os"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/joinery/joinery/internal/remote/kube"
	"github.com/joinery/joinery/internal/remote/rest"
)

// api is one machine's way to a shared Lease.
type api struct {
	*shared
	downUntil time.Time
}

type shared struct {
	sync.Mutex
	lease kube.Lease
}

func (a *api) Lease(context.Context, string, string) (kube.Lease, error) {
	a.Lock()
	defer a.Unlock()
	if time.Now().Before(a.downUntil) {
		return kube.Lease{}, errors.New("down")
	}
	lease := a.lease
	lease.Metadata.Annotations = maps.Clone(lease.Metadata.Annotations)
	return lease, nil
}

func (a *api) SwapLease(_ context.Context, lease kube.Lease) error {
	a.Lock()
	defer a.Unlock()
	if lease.Metadata.ResourceVersion != a.lease.Metadata.ResourceVersion {
		return &rest.Refusal{Code: http.StatusConflict}
	}
	lease.Metadata.ResourceVersion += "+"
	a.lease = lease
	return nil
}

func (a *api) fail(d time.Duration) {
	a.Lock()
	defer a.Unlock()
	a.downUntil = time.Now().Add(d)
}

func pair() (first, second *Lock) {
	s := new(shared)
	return New(&api{shared: s}, Holder{ID: "1", Name: "first"}), New(&api{shared: s}, Holder{ID: "2", Name: "second"})
}

// take looks every second until it has the lock, for at most five minutes.
func take(t *testing.T, l *Lock) (context.Context, *Hold, time.Duration) {
	for began := time.Now(); time.Since(began) < 5*time.Minute; time.Sleep(time.Second) {
		if state, err := l.Look(t.Context()); err == nil {
			if ctx, hold, err := l.Take(t.Context(), state); err == nil {
				return ctx, hold, time.Since(began)
			}
		}
	}
	return nil, nil, 0
}

func TestLiveHolderKeepsTheLockThroughABlink(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		first, second := pair()
		held, hold, _ := take(t, first)
		first.store.(*api).fail(20 * time.Second)
		if _, stolen, _ := take(t, second); stolen != nil || held.Err() != nil {
			t.Fatal("the lock was taken from a live holder")
		}
		if err := hold.Release(t.Context()); err != nil {
			t.Fatal(err)
		}
		if _, next, waited := take(t, second); next == nil || waited != 0 {
			t.Errorf("a free lock took %s", waited)
		}
	})
}

func TestSilentHolderLosesTheLockAndFindsOut(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		first, second := pair()
		held, hold, _ := take(t, first)
		if err := hold.Condemn(t.Context(), "7", []string{"7"}); err != nil {
			t.Fatal(err)
		}
		first.store.(*api).fail(time.Minute)
		// One failed read, twenty seconds in, starts the count again.
		time.AfterFunc(19500*time.Millisecond, func() { second.store.(*api).fail(time.Second) })
		if _, _, waited := take(t, second); waited != 21*time.Second+duration {
			t.Errorf("the takeover came after %s", waited)
		}

		<-held.Done()
		for _, err := range []error{context.Cause(held), hold.Condemn(t.Context(), "8", nil), hold.Release(t.Context())} {
			if !errors.Is(err, ErrLost) {
				t.Errorf("the old holder got %v", err)
			}
		}
		if state, _ := second.Look(t.Context()); !state.Mine || !slices.Equal(state.Condemned, []string{"7"}) {
			t.Errorf("the new holder sees %+v", state)
		}
	})
}

func TestOneOfTwoWins(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		first, second := pair()
		free, _ := second.Look(t.Context())
		take(t, first)
		if _, _, err := second.Take(t.Context(), free); !errors.Is(err, ErrLost) {
			t.Errorf("the second got %v", err)
		}
	})
}

func TestAClonedDiskDoesNotShareTheHold(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		original, _ := pair()
		held, _, _ := take(t, original)
		for _, clone := range []Holder{{ID: "1", Name: "clone"}, {ID: "1", Name: "first", PeerURL: "https://elsewhere:2380"}} {
			l := New(original.store, clone)
			if _, stolen, _ := take(t, l); stolen != nil || !errors.Is(l.Release(t.Context()), ErrLost) || held.Err() != nil {
				t.Errorf("%+v passed for the holder", clone)
			}
		}
	})
}

// The file is the Lease as a runner of that commit held it in the lab. It is never updated.
func TestReleasedLease(t *testing.T) {
	data, err := os.ReadFile("testdata/f2a3f06.json")
	if err != nil {
		t.Fatal(err)
	}
	store := &api{shared: new(shared)}
	if err := json.Unmarshal(data, &store.lease); err != nil {
		t.Fatal(err)
	}
	if state, err := New(store, Holder{ID: "2", Name: "cp3"}).Look(t.Context()); err != nil || !state.Busy || state.HolderName != "cp2" {
		t.Errorf("another machine sees %+v, %v", state, err)
	}
	holder := Holder{ID: "2TK3UNEZPQLBYGMHP2CYN4S6RM", Name: "cp2", PeerURL: "https://10.77.0.12:2380"}
	if err := New(store, holder).Release(t.Context()); err != nil {
		t.Errorf("the holder, with today's runner, cannot release it: %v", err)
	}
}
