// Package simulation tests the runner's protocol against a model of etcd's
// membership, in simulated time, with a fault possible at every effect.
//
// The engine, the founding decision, the lock, the gate and the handling of
// leftovers are the real code. The machine, kubeadm, etcd and the API are models.
package simulation
