package instance

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func ec2(hostname, region string) string {
	return fmt.Sprintf(`{"v1": {"region": %q}, "ds": {"meta_data": {"local-hostname": %q, "instance-id": "i-0abc",
		"ami-launch-index": 2, "placement": {"availability-zone": "eu-west-2a"}}}}`, region, hostname)
}

func azure(name, scaleSet string) string {
	return fmt.Sprintf(`{"ds": {"meta_data": {"imds": {"compute": {"name": %q, "vmScaleSetName": %q,
		"osProfile": {"computerName": "Pool00000A"}}}}}}`, name, scaleSet)
}

func TestExpand(t *testing.T) {
	for _, test := range []struct{ name, data, pattern, want, wantErr string }{
		{"no file is needed for the hostname", "", "{hostname}.example.com", "box.example.com", ""},
		{"no file", "", "{zone}", "", "no such file"},
		{"provider ID", ec2("", ""), "aws:///{zone}/{instanceID}", "aws:///eu-west-2a/i-0abc", ""},
		{"private name", ec2("ip-10-0-4-95.eu-west-2.compute.internal", "eu-west-2"), "{privateDNSName}", "ip-10-0-4-95.eu-west-2.compute.internal", ""},
		{"resource-based naming", ec2("i-0abc.eu-west-2.compute.internal", "eu-west-2"), "{privateDNSName}", "i-0abc", ""},
		{"own domains", ec2("ip-10-0-4-95.corp.example b.example", "eu-west-2"), "{privateDNSName}", "ip-10-0-4-95.eu-west-2.compute.internal", ""},
		{"own domain in the oldest region", ec2("ip-10-0-4-95.corp.example", "us-east-1"), "{privateDNSName}", "ip-10-0-4-95.ec2.internal", ""},
		{"own domain and no region", ec2("ip-10-0-4-95.corp.example", ""), "{privateDNSName}", "ip-10-0-4-95.corp.example", ""},
		{"blank name", ec2(" ", ""), "{privateDNSName}", "", "has no ds.meta_data.local_hostname"},
		{"Azure VM", azure("Prod-CP-1", ""), "{azureName}", "prod-cp-1", ""},
		{"Azure scale set", azure("pool_10", "pool"), "{azureName}", "pool00000a", ""},
		{"another cloud's data", ec2("a", ""), "{azureName}", "", "has no ds.meta_data.imds.compute.name"},
		{"a number", ec2("", ""), "n{ds.meta-data.ami_launch_index}", "n2", ""},
		{"an object", ec2("", ""), "{ds.meta_data.placement}", "", "has no ds.meta_data.placement"},
		{"half a file", `{"v1": {"instance_id": "i-1"`, "{instanceID}", "", "has no"},
	} {
		t.Run(test.name, func(t *testing.T) {
			facts := Facts{Hostname: "box", Path: filepath.Join(t.TempDir(), "data.json")}
			if test.data != "" {
				if err := os.WriteFile(facts.Path, []byte(test.data), 0o600); err != nil {
					t.Fatal(err)
				}
			}
			got, err := facts.Expand(test.pattern)
			if test.wantErr != "" {
				if err == nil || !strings.Contains(err.Error(), test.wantErr) {
					t.Errorf("got %q and %v, want the error %q", got, err, test.wantErr)
				}
			} else if err != nil || got != test.want {
				t.Errorf("got %q and %v, want %q", got, err, test.want)
			}
		})
	}
}
