// Package kubeadmconfig builds each role's kubeadm documents from the upstream
// types, with the user's blocks laid over them. What differs between machines,
// and every secret, is left for the runner to add.
package kubeadmconfig

import (
	"errors"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/kubernetes/cmd/kubeadm/app/apis/kubeadm/v1beta4"

	"github.com/joinery/joinery/internal/spec"
	"github.com/joinery/joinery/runner/plan"
)

// FirstControlPlane returns the documents of the machine that may found the cluster.
func FirstControlPlane(s *spec.Spec) (plan.Kubeadm, error) {
	var k plan.Kubeadm
	var errs [5]error
	k.Cluster, errs[0] = cluster(s)
	k.Init, errs[1] = initialize(s)
	k.Join, errs[2] = joinControlPlane(s)
	k.Kubelet, errs[3] = kubelet(s)
	k.KubeProxy, errs[4] = kubeProxy(s)
	return k, errors.Join(errs[:]...)
}

// ControlPlane returns the documents of a control plane that only joins.
func ControlPlane(s *spec.Spec) (plan.Kubeadm, error) {
	images, imagesErr := clusterImages(s, true)
	join, joinErr := joinControlPlane(s)
	return plan.Kubeadm{Cluster: images, Join: join}, errors.Join(imagesErr, joinErr)
}

// Worker returns the documents of a pool's machines.
func Worker(s *spec.Spec, pool spec.Pool) (plan.Kubeadm, error) {
	images, imagesErr := clusterImages(s, false)
	join, joinErr := joinWorker(s, pool)
	return plan.Kubeadm{Cluster: images, Join: join}, errors.Join(imagesErr, joinErr)
}

func kubeadmKind(kind string) metav1.TypeMeta {
	return metav1.TypeMeta{APIVersion: v1beta4.SchemeGroupVersion.String(), Kind: kind}
}
