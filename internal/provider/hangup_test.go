package provider

import (
	"net/http/httptest"
	"testing"

	"worthit/internal/model"
	"worthit/internal/testkit/fakeapi"
)

// llama-server closes a connection after a stream, though it has offered to keep it.
func TestNoConnectionToLlamaServerIsUsedTwice(t *testing.T) {
	for name, want := range map[string]int{"llamacpp": 3, "vllm": 1} {
		server, pool := fakeapi.New(t, fakeapi.Solve), NewPool(1)
		t.Cleanup(pool.Close)
		client, err := New(model.Setup{Provider: name, Model: "m", API: Chat, BaseURL: server.URL}, pool)
		if err != nil {
			t.Fatal(err)
		}
		own := model.Request{Messages: []model.Message{{Role: "user", Content: "Hi"}}}
		relayed := model.Request{Relay: &model.Relay{
			Body: `{"model":"m","messages":[]}`, To: httptest.NewRecorder(), Sending: func() {}, Redact: func(s string) string { return s },
		}}
		for _, request := range []model.Request{relayed, own, own} {
			if _, err := client.Complete(t.Context(), request); err != nil {
				t.Fatal(err)
			}
		}
		connections := map[string]bool{}
		for _, r := range server.Requests() {
			connections[r.Remote] = true
		}
		if len(connections) != want {
			t.Errorf("3 requests to %s took %d connections, want %d", name, len(connections), want)
		}
	}
}
