package leave

import (
	"strings"
	"testing"

	"github.com/joinery/joinery/internal/node/event"
	"github.com/joinery/joinery/runner/internal/protocol/membership"
)

func TestDecide(t *testing.T) {
	why, api := event.Fail("Etcd", "etcd's reason", ""), event.Fail("API", "the API's reason", "")
	for name, test := range map[string]struct {
		facts Facts
		// want is for no flag, --force, --destroy-cluster and both.
		want [4]route
		says string
	}{
		"no vote":              {Facts{}, [4]route{orderly, orderly, orderly, orderly}, ""},
		"no vote, no API":      {Facts{API: api}, [4]route{refuse, alone, refuse, alone}, "the API's reason; or pass --force"},
		"no credentials":       {Facts{API: ErrNoCredentials}, [4]route{refuse, alone, refuse, alone}, "--kubeconfig"},
		"a spare vote":         {Facts{Stake: membership.Spare}, [4]route{orderly, orderly, orderly, orderly}, ""},
		"a spare vote, no API": {Facts{Stake: membership.Spare, API: api}, [4]route{refuse, refuse, refuse, alone}, "--force and --destroy-cluster"},
		"a needed vote":        {Facts{Stake: membership.Needed, Why: why}, [4]route{}, "etcd's reason"},
		"needed, no API":       {Facts{Stake: membership.Needed, Why: why, API: api}, [4]route{}, "etcd's reason"},
		"the last vote":        {Facts{Stake: membership.Last, Why: why, API: api}, [4]route{refuse, refuse, alone, alone}, "etcd's reason"},
		"no quorum":            {Facts{Stake: membership.Unknown, Why: membership.ErrNoQuorum}, [4]route{refuse, refuse, refuse, alone}, "boot the control planes"},
	} {
		for i, options := range []Options{{}, {Force: true}, {DestroyCluster: true}, {Force: true, DestroyCluster: true}} {
			got, err := decide(test.facts, options)
			if got != test.want[i] || (got == refuse) != (err != nil) || err != nil && !strings.Contains(err.Error(), test.says) {
				t.Errorf("%s, %+v: got route %d and %v", name, options, got, err)
			}
		}
	}
}
