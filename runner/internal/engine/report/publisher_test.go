package report

import (
	"context"
	"errors"
	"strconv"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/joinery/joinery/internal/node/event"
	"github.com/joinery/joinery/internal/node/progress"
)

// sink counts tries, and keeps the last record that it took.
type sink struct {
	sync.Mutex
	err   error
	tries int
	last  progress.Record
}

func (s *sink) write(_ context.Context, record progress.Record) error {
	s.Lock()
	defer s.Unlock()
	if s.tries++; s.err == nil {
		s.last = record
	}
	return s.err
}

func (s *sink) fail(err error) {
	s.Lock()
	defer s.Unlock()
	s.err = err
}

func (s *sink) take() (tries int, last progress.Record) {
	s.Lock()
	defer s.Unlock()
	tries, s.tries = s.tries, 0
	return tries, s.last
}

func running(step, message string) progress.Record {
	return progress.Record{Event: event.Event{State: event.Running, Step: step, Message: message}}
}

var errDown = errors.New("connection refused")

func TestRateOfAThousandMachines(t *testing.T) {
	for name, test := range map[string]struct {
		err         error
		chatty      bool
		least, most int
	}{
		"nothing changes":           {nil, false, 12, 18},
		"the message keeps turning": {nil, true, 55, 72},
		"the API is down":           {errDown, true, 55, 72},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				api := &sink{err: test.err}
				beacons := make([]*Publisher, 1000)
				for i := range beacons {
					beacons[i] = Start(t.Context(), running("cluster", ""), api.write)
				}
				const warmUp, measured = 60, 120
				for second := 0; second < warmUp+measured; second += 2 {
					if second == warmUp {
						api.take()
					}
					for _, b := range beacons {
						if test.chatty {
							b.Set(running("cluster", strconv.Itoa(second)))
						}
					}
					time.Sleep(2 * time.Second)
				}
				if tries, _ := api.take(); tries/measured < test.least || tries/measured > test.most {
					t.Errorf("%d tries a second, want %d to %d", tries/measured, test.least, test.most)
				}
			})
		})
	}
}

func TestANewStepEndsTheBackOff(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		api := &sink{err: errDown}
		b := Start(t.Context(), running("api-server", ""), api.write)
		time.Sleep(time.Hour)
		api.fail(nil)
		b.Set(running("configure", ""))
		began := time.Now()
		b.AwaitFirst(t.Context(), time.Minute)
		if _, last := api.take(); last.Step != "configure" || time.Since(began) > 2*shortestGap {
			t.Errorf("after %s the cluster has %+v", time.Since(began), last)
		}
	})
}

func TestFinalRecord(t *testing.T) {
	stopped := progress.Record{Event: event.Event{State: event.Stopped}}
	for name, test := range map[string]struct {
		err          error
		ends, stored bool
	}{
		"is written at once":         {nil, true, true},
		"is given up when shut out":  {ErrShutOut, true, false},
		"is tried until the API has": {errDown, false, true},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				api := &sink{err: test.err}
				b := Start(t.Context(), running("host", ""), api.write)
				time.Sleep(time.Minute)
				b.Set(stopped)
				if ended := b.Flush(t.Context(), time.Millisecond); ended != test.ends {
					t.Errorf("the first flush says %t", ended)
				}
				api.fail(nil)
				if !b.Flush(t.Context(), 2*longestGap) {
					t.Error("the second flush ran out")
				}
				if _, last := api.take(); (last == stopped) != test.stored {
					t.Errorf("the cluster has %+v", last)
				}
			})
		})
	}
}

func TestAWriteThatHangsBlocksNobody(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := Start(t.Context(), running("host", ""), func(ctx context.Context, _ progress.Record) error {
			<-ctx.Done()
			return ctx.Err()
		})
		time.Sleep(time.Minute)
		began := time.Now()
		for range 3 {
			b.Set(progress.Record{Event: event.Event{State: event.Done}})
		}
		if b.Flush(t.Context(), time.Second) || time.Since(began) != time.Second {
			t.Errorf("the flush ended after %s, or claims success", time.Since(began))
		}
	})
}
