//go:build e2e && linux

package e2e

import (
	"errors"
	"fmt"
	"slices"
	"testing"

	"github.com/joinery/joinery/test/internal/lab"
	"github.com/joinery/joinery/test/internal/userdata"
)

// restoreEtcd makes a member of a new cluster from a database, as etcd's manual has it.
const restoreEtcd = `etcdutl snapshot restore /root/snapshot.db --skip-hash-check --data-dir /var/lib/etcd/restored --name "$1" \
	--initial-advertise-peer-urls "$2" --initial-cluster "$3" --initial-cluster-token restored --bump-revision 100000 --mark-compacted
mv /var/lib/etcd/member /root/before-restore
mv /var/lib/etcd/restored/member /var/lib/etcd/member
systemctl start kubelet`

// Control planes leave although their journals no longer describe their etcd members.
func TestLeaveAfterMoveAndRestore(t *testing.T) {
	var etcdutl lab.File
	b := newBenchWith(t, func(l *lab.Lab) (err error) {
		etcdutl, err = l.Etcdutl(interrupted)
		return err
	})
	c := b.newCluster(userdata.NewSpec(3, 0), t.TempDir())
	old, cp2, cp3 := c.machine("cp1"), c.machine("cp2"), c.machine("cp3")
	c.must(old.SetInstanceID("i-founder"))
	c.start()
	c.finish()

	t.Log("the founder comes back at another address")
	c.must(old.Kill())
	moved := c.add(lab.MachineSpec{
		Name: "moved", Hostname: "cp1", InstanceID: "i-founder", Address: lab.ControlPlaneAddress(4), Userdata: c.set.FirstControlPlane, CloneOf: old,
	}, nil)
	c.destroy(old)
	c.boot(moved)
	c.awaitCloudInit(moved)
	c.assertMembers(3, 0)
	c.runnerLeave(moved, "", "", 0, "removing cp1 at "+old.Address.String())
	c.assertLeft(moved)

	t.Log("etcd is restored from a snapshot")
	before := c.members()
	peerURL := func(m *lab.Machine) string { return fmt.Sprintf("https://%s:2380", m.Address) }
	for _, m := range c.controlPlanes() {
		c.run(m, "sh", "-c", `systemctl stop kubelet; pkill -KILL -x kube-apiserver; while pkill -x etcd; do sleep 1; done`)
	}
	snapshot := c.read(cp2, "/var/lib/etcd/member/snap/db")
	for _, m := range c.controlPlanes() {
		c.must(errors.Join(m.WriteFile("/usr/local/bin/etcdutl", etcdutl.Data, etcdutl.Mode), m.WriteFile("/root/snapshot.db", snapshot, 0o600)))
		c.run(m, "sh", "-ec", restoreEtcd, "sh", m.Name, peerURL(m), "cp2="+peerURL(cp2)+",cp3="+peerURL(cp3))
	}
	c.awaitReadyz(cp2, cp3)
	if after := c.members(); slices.ContainsFunc(after, func(m lab.Member) bool { return m.ID == before[0].ID }) {
		t.Fatalf("the fault missed: the members are still %v", after)
	}
	c.runnerLeave(cp3, "", "", 0, "etcd has a new cluster ID", "removing cp3")
	c.assertLeft(cp3)
	c.finish()
}
