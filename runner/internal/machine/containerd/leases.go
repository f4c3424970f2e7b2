package containerd

import (
	"context"
	"slices"
	"strings"

	"github.com/joinery/joinery/runner/internal/machine/command"
)

// DropUnfinishedPulls frees the layers of pulls that were cut off. A lease keeps each for a day, and the next pull would trust it.
func (c Containerd) DropUnfinishedPulls(ctx context.Context) error {
	if !c.Has("ctr") {
		return nil
	}
	leases := []string{"ctr", "--namespace=k8s.io", "leases"}
	var ids strings.Builder
	if _, err := c.Exec(ctx, command.Command{Args: append(leases, "list", "--quiet", `labels."containerd.io/gc.expire"`), Stdout: &ids}); err != nil || ids.Len() == 0 {
		return err
	}
	_, err := c.Run(ctx, slices.Concat(leases, []string{"delete", "--sync", "--"}, strings.Fields(ids.String()))...)
	return err
}
