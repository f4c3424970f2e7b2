package kube

import "context"

const rbacGroup = "rbac.authorization.k8s.io"

// Rule is one rule of a Role.
type Rule struct {
	Groups    []string `json:"apiGroups"`
	Resources []string `json:"resources"`
	Names     []string `json:"resourceNames,omitempty"`
	Verbs     []string `json:"verbs"`
}

// Grant gives a group rights in a namespace, through a Role and a RoleBinding of
// one name. Those that exist are left as they are.
func (c *Client) Grant(ctx context.Context, namespace, name, group string, rules []Rule) error {
	type reference struct {
		Group string `json:"apiGroup"`
		Kind  string `json:"kind"`
		Name  string `json:"name"`
	}
	role := struct {
		Metadata Meta   `json:"metadata"`
		Rules    []Rule `json:"rules"`
	}{Meta{Name: name}, rules}
	binding := struct {
		Metadata Meta        `json:"metadata"`
		Role     reference   `json:"roleRef"`
		Subjects []reference `json:"subjects"`
	}{Meta{Name: name}, reference{rbacGroup, "Role", name}, []reference{{rbacGroup, "Group", group}}}

	path := "/apis/" + rbacGroup + "/v1/namespaces/" + namespace
	if err := c.create(ctx, path+"/roles", role); err != nil {
		return err
	}
	return c.create(ctx, path+"/rolebindings", binding)
}
