package runner

import (
	"fmt"
	"maps"
	"strings"
	"sync"

	"worthit/internal/agent"
	"worthit/internal/meter"
	"worthit/internal/model"
	"worthit/internal/plain"
	"worthit/internal/provider"
	"worthit/internal/secret"
)

// An agentArm is what the attempts of an arm with an agent share.
type agentArm struct {
	program   agent.Program
	sideForms sync.Map // as in agent.Conversations

	// These are unset with no proxy.
	setup  model.Setup
	source model.Source
	client *meter.Client

	mu     sync.Mutex
	routes map[[2]string]*route // by API and model
}

// A route is the way to one model through one API, at the arm's address.
type route struct {
	model  model.Model
	client *meter.Client
	room   func(own int) int // as from provider.RoomToThink
}

// isOwn reports whether a request names the arm's model. The simulated one stands for any.
func (arm *agentArm) isOwn(name string) bool {
	return strings.EqualFold(name, arm.setup.Model) || arm.setup.Provider == provider.Demo
}

// route opens the way at its first use, since the agent chooses the API and any further models.
func (arm *agentArm) route(api, name string) (*route, error) {
	setup := arm.setup
	if setup.API, setup.Stream = api, false; !arm.isOwn(name) {
		setup.Model, setup.Beside, setup.Effort, setup.Fields, setup.Extra = name, true, "", nil, maps.Clone(setup.Extra)
		for field := range secret.Fields(setup.Extra).WithoutCredentials() {
			delete(setup.Extra, field)
		}
	}
	arm.mu.Lock()
	defer arm.mu.Unlock()
	key := [2]string{api, setup.Model}
	if arm.routes[key] == nil {
		opened, err := arm.source.Open(setup)
		if err != nil {
			return nil, fmt.Errorf("%s, and requests are not translated from one API to another", plain.Cause(err))
		}
		arm.routes[key] = &route{opened, arm.client.Beside(setup, opened), provider.RoomToThink(setup)}
	}
	return arm.routes[key], nil
}
