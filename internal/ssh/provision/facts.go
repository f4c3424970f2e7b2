package provision

import (
	"cmp"
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/joinery/joinery/internal/render/userdata"
	"github.com/joinery/joinery/internal/secrets"
	"github.com/joinery/joinery/internal/ssh/sshconn"
	"github.com/joinery/joinery/runner/plan"
)

// facts is what one look at a host has shown.
type facts struct {
	system, architecture, bootID string
	systemd                      bool
	// active is joinery.service, at work.
	active       bool
	runnerSHA256 string

	// plan and journal are zero if there are none, or if damaged names them.
	plan       planFacts
	planSHA256 string
	journal    journalFacts
	damaged    string
	granted    bool
	leaving    bool
	// outcome is set once the runner is done.
	outcome string
	doneAt  time.Time

	// kubeadmFiles are those that only a member of some cluster has, and kubeadmCA is the fingerprint beside them.
	kubeadmFiles []string
	kubeadmCA    string
}

// planFacts is read leniently, since the plan may be a newer release's. It has no room for a key.
type planFacts struct {
	Cluster           string
	Role              plan.Role
	Pool              string
	KubernetesVersion string
	Secrets           struct{ CA struct{ Cert string } }

	ca string
}

type journalFacts struct {
	Decision, ClusterUID string
	Passed               []string
}

// The journal's words.
const (
	decidedToFound = "found"
	preflight      = "preflight"
)

func (c *Cluster) survey(ctx context.Context, conn *sshconn.Conn) (*facts, error) {
	f, whole := &facts{}, false
	err := conn.Run(ctx, c.script("survey"), func(line string) {
		if key, value, ok := said(line); ok {
			f.read(key, value)
			whole = key == "end"
		}
	})
	if err == nil && !whole {
		// Silence must not pass for a blank machine.
		err = errors.New("the host did not run the script that it was sent; see the user's login shell, and any forced command on its key")
	}
	return f, err
}

func (f *facts) read(key, value string) {
	file, _ := base64.StdEncoding.DecodeString(value) // for the keys that carry one
	switch key {
	case "system":
		f.system = value
	case "processor":
		f.architecture = cmp.Or(map[string]string{"x86_64": "amd64", "aarch64": "arm64"}[value], value)
	case "boot":
		f.bootID = value
	case "systemd":
		f.systemd = true
	case "service":
		f.active = value == "active"
	case "runner":
		f.runnerSHA256, _, _ = strings.Cut(value, " ")
	case "leaving":
		f.leaving = true
	case "grant":
		f.granted = true
	case "done":
		f.outcome = cmp.Or(strings.TrimSpace(string(file)), "done")
	case "age":
		seconds, _ := strconv.Atoi(value)
		f.doneAt = time.Now().Add(-time.Duration(seconds) * time.Second)
	case "member":
		f.kubeadmFiles = append(f.kubeadmFiles, value)
	case "ca":
		f.kubeadmCA, _ = secrets.Fingerprint(string(file))
	case "journal":
		if json.Unmarshal(file, &f.journal) != nil {
			f.journal, f.damaged = journalFacts{}, "journal"
		}
	case "plan":
		err := json.Unmarshal(file, &f.plan)
		if f.plan.ca, _ = secrets.Fingerprint(f.plan.Secrets.CA.Cert); err != nil || f.plan.ca == "" {
			f.plan, f.damaged = planFacts{}, "plan"
		}
		f.planSHA256 = userdata.Digest(file)
	}
}

func (f *facts) hasPlan() bool { return f.plan.ca != "" }

func (f *facts) has(kubeadmFile string) bool {
	return slices.ContainsFunc(f.kubeadmFiles, func(name string) bool { return path.Base(name) == kubeadmFile })
}

// foreign reports whether the host has anything of another cluster's.
func (f *facts) foreign(c identity) bool {
	return f.hasPlan() && f.plan.ca != c.ca || f.kubeadmCA != "" && f.kubeadmCA != c.ca ||
		len(f.kubeadmFiles) > 0 && f.kubeadmCA == "" && !f.hasPlan()
}

// founded reports whether the host has begun to found. Until preflight has passed, its runner may think again.
func (f *facts) founded() bool {
	return f.journal.Decision == decidedToFound && slices.Contains(f.journal.Passed, preflight)
}

// holds reports whether the host is proof that this cluster exists, or once did.
func (f *facts) holds(c identity) bool {
	if f.foreign(c) || !f.hasPlan() && f.kubeadmCA == "" {
		return false
	}
	sawCluster := f.journal.ClusterUID != "" || f.journal.Decision != "" && f.journal.Decision != decidedToFound
	return f.outcome != "" || len(f.kubeadmFiles) > 0 || sawCluster || f.founded()
}

func (f *facts) isControlPlane() bool {
	return f.hasPlan() && f.plan.Role != plan.Worker || f.has("kube-apiserver.yaml")
}

// mayFound reports whether the host was chosen to found this cluster, and has not begun.
func (f *facts) mayFound(c identity) bool {
	return !f.foreign(c) && !f.holds(c) && (f.granted || f.plan.Role == plan.FirstControlPlane)
}
