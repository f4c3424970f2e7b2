package kubevip

// Pod is the part of a Pod that kube-vip needs.
type Pod struct {
	APIVersion string `json:"apiVersion"`
	Kind       string `json:"kind"`
	Metadata   struct {
		Name      string `json:"name"`
		Namespace string `json:"namespace"`
	} `json:"metadata"`
	Spec   podSpec `json:"spec"`
	Status struct {
		Containers []struct {
			Ready bool `json:"ready"`
		} `json:"containerStatuses"`
	} `json:"status,omitzero"`
}

type podSpec struct {
	HostNetwork   bool        `json:"hostNetwork"`
	Priority      int         `json:"priority"`
	PriorityClass string      `json:"priorityClassName"`
	HostAliases   []hostAlias `json:"hostAliases"`
	Containers    []container `json:"containers"`
	Volumes       []volume    `json:"volumes"`
}

type hostAlias struct {
	IP    string   `json:"ip"`
	Names []string `json:"hostnames"`
}

type container struct {
	Name       string     `json:"name"`
	Image      string     `json:"image"`
	PullPolicy string     `json:"imagePullPolicy"`
	Args       []string   `json:"args"`
	Env        []variable `json:"env"`
	Mounts     []mount    `json:"volumeMounts"`
	Security   struct {
		Capabilities struct {
			Add  []string `json:"add"`
			Drop []string `json:"drop"`
		} `json:"capabilities"`
	} `json:"securityContext"`
}

type variable struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

type mount struct {
	Name     string `json:"name"`
	Path     string `json:"mountPath"`
	ReadOnly bool   `json:"readOnly"`
}

type volume struct {
	Name     string   `json:"name"`
	HostPath hostPath `json:"hostPath"`
}

type hostPath struct {
	Path string `json:"path"`
	Type string `json:"type"`
}
