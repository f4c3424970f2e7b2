package report

import (
	"context"
	"strconv"
	"time"

	"github.com/joinery/joinery/internal/node/progress"
	"github.com/joinery/joinery/internal/remote/kube"
)

// today returns the Lease that owns the records written on this day.
//
// Leases never expire, and a machine that is destroyed before it has a Node leaves
// its record behind. So odd and even days each have an owner, and the first machine
// of a day replaces the old one, whose records the garbage collector then deletes.
// That keeps at most two days' records, with no controller and no right to list them.
func today(ctx context.Context, leases Leases, known kube.Lease, now time.Time) (kube.Lease, error) {
	date := now.Format(time.DateOnly)
	if known.Spec.Holder == date {
		return known, nil
	}
	const secondsPerDay = 24 * 60 * 60
	name := "progress-day-" + strconv.FormatInt(now.Unix()/secondsPerDay%2, 10)
	day, err := readOrNew(ctx, leases, name)
	if err != nil || day.Spec.Holder == date {
		return day, err
	}
	if day.Metadata.ResourceVersion != "" {
		if err := leases.DeleteLease(ctx, day); err != nil && !kube.IsNotFound(err) && !kube.IsConflict(err) {
			return day, err
		}
	}

	fresh := newLease(name)
	fresh.Spec.Holder = date
	day, err = leases.SaveLease(ctx, fresh)
	if kube.IsNotFound(err) {
		// Only a control plane gets in before founding has made the namespace.
		if err = leases.CreateNamespace(ctx, progress.Namespace); err == nil {
			day, err = leases.SaveLease(ctx, fresh)
		}
	}
	if kube.IsConflict(err) {
		return leases.Lease(ctx, progress.Namespace, name)
	}
	return day, err
}
