//go:build e2e && linux

package e2e

import (
	"bytes"
	"encoding/json"
	"net/http"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/joinery/joinery/test/internal/userdata"
)

func TestFaultFoundersNodeDeleted(t *testing.T) {
	spec := userdata.NewSpec(1, 0)
	spec.Extra = `hooks: {after: [{run: "test ! -e /root/unhealthy"}]}`
	c := newCluster(t, spec)
	founder := c.machine("cp1")
	c.write(founder, "/root/unhealthy", "")
	c.start()
	c.cue(founder, "after-hooks: attempt 1 failed")
	c.deleteWorkerToken()
	c.deleteObject("/api/v1/nodes/cp1")
	c.run(founder, "systemctl", "restart", "kubelet")
	c.must(founder.Remove("/root/unhealthy"))
	c.finish()
	c.assertSaid("the Node is not marked as a control plane", founder)

	var tokens corev1.SecretList
	if c.get("/api/v1/namespaces/kube-system/secrets?fieldSelector=type%3Dbootstrap.kubernetes.io/token", &tokens); len(tokens.Items) > 0 {
		t.Errorf("the revoked token is back: %s", tokens.Items[0].Name)
	}
}

// A policy that refuses a Node in the words of a fatal mistake in kubeadm's configuration is lifted.
func TestFaultAdmissionRefuses(t *testing.T) {
	c := newCluster(t, userdata.NewSpec(2, 0).Joining())
	joiner := c.machine("cp2")
	release := c.holdBack(joiner)
	c.start()
	c.cue(c.machine("cp1"), "joinery: done")
	const admission = "/apis/admissionregistration.k8s.io/v1/"
	for resource, object := range map[string]string{
		"validatingadmissionpolicies": `{"metadata": {"name": "team"}, "spec": {
			"matchConstraints": {"resourceRules": [{"apiGroups": [""], "apiVersions": ["v1"], "operations": ["UPDATE"], "resources": ["nodes"]}]},
			"validations": [{"message": "metadata.labels.team: Required value",
				"expression": "object.metadata.name != 'cp2' || !('node-role.kubernetes.io/control-plane' in object.metadata.labels)"}]}}`,
		"validatingadmissionpolicybindings": `{"metadata": {"name": "team"}, "spec": {"policyName": "team", "validationActions": ["Deny"]}}`,
	} {
		c.must(c.API(c.ctx, http.MethodPost, admission+resource, json.RawMessage(object), nil))
	}
	release()
	c.cue(joiner, "mark-control-plane: attempt 1 failed")
	if log := c.read(joiner, "/var/log/joinery/kubeadm.log"); !bytes.Contains(log, []byte("metadata.labels.team: Required value")) {
		t.Errorf("the fault missed: kubeadm was not refused:\n%s", log)
	}
	c.deleteObject(admission + "validatingadmissionpolicybindings/team")
	c.finish()
}
