package cri

import (
	"cmp"
	"context"
	"slices"

	"google.golang.org/protobuf/encoding/protowire"
)

// idField is the ID in a sandbox, in a container, and in a request about either.
const idField = 1

func label(selector protowire.Number, key, value string) []byte {
	return field(selector, field(1, []byte("io.kubernetes."+key)), field(2, []byte(value)))
}

func podLabels(selector protowire.Number, namespace, name string) []byte {
	return slices.Concat(label(selector, "pod.namespace", namespace), label(selector, "pod.name", name))
}

// RemovePod ends a pod's containers and removes them. Their logs and volumes stay.
func (c *Client) RemovePod(ctx context.Context, namespace, name string) error {
	const selector = 3
	return c.removePods(ctx, field(1, podLabels(selector, namespace, name)))
}

// RemoveAllPods is RemovePod for every pod. One that fails does not spare the rest.
func (c *Client) RemoveAllPods(ctx context.Context) error { return c.removePods(ctx, nil) }

func (c *Client) removePods(ctx context.Context, filter []byte) error {
	sandboxes, failure := c.query(ctx, "RuntimeService/ListPodSandbox", filter)
	for _, sandbox := range sandboxes {
		for _, method := range []string{"StopPodSandbox", "RemovePodSandbox"} {
			_, err := c.call(ctx, "RuntimeService/"+method, field(idField, sandbox.parts[idField]...))
			failure = cmp.Or(failure, err)
		}
	}
	return failure
}

// Container is one run of a pod's container. It is zero if there has been none.
type Container struct {
	ID     string
	Exited bool
	// ExitCode, Reason and Message are the runtime's account of how it ended.
	ExitCode        int
	Reason, Message string
	LogPath         string
}

// Container returns the latest run of a pod's container.
func (c *Client) Container(ctx context.Context, namespace, pod, name string) (Container, error) {
	const selector, createdAt = 4, 7
	runs, err := c.query(ctx, "RuntimeService/ListContainers", field(1, podLabels(selector, namespace, pod), label(selector, "container.name", name)))
	if len(runs) == 0 {
		return Container{}, err
	}
	latest := slices.MaxFunc(runs, func(a, b message) int { return cmp.Compare(a.numbers[createdAt], b.numbers[createdAt]) })
	statuses, err := c.query(ctx, "RuntimeService/ContainerStatus", field(idField, latest.parts[idField]...))
	if len(statuses) == 0 {
		return Container{}, err
	}
	const state, exitCode, reason, text, logPath, exited = 3, 7, 10, 11, 15, 2
	s := statuses[0]
	return Container{
		ID: s.text(idField), Exited: s.numbers[state] == exited, ExitCode: int(uint8(s.numbers[exitCode])),
		Reason: s.text(reason), Message: s.text(text), LogPath: s.text(logPath),
	}, nil
}
