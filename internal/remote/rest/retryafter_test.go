package rest

import (
	"net/http"
	"net/http/httptest"
	"testing"
	"testing/synctest"
	"time"
)

func TestHoldOff(t *testing.T) {
	for _, test := range []struct {
		code   int
		header string
		want   time.Duration
	}{
		{429, "4", 4 * time.Second},
		{503, "Fri, 01 Jan 2021 00:00:08 GMT", 8 * time.Second},
		{429, "86400", maxRetryAfter},
		{429, "", 0},
		{429, "-1", 0},
		{503, "Thu, 31 Dec 2020 00:00:00 GMT", 0},
		{404, "4", 0},
	} {
		synctest.Test(t, func(t *testing.T) {
			var h holdOffs
			h.note("a", &http.Response{StatusCode: test.code, Header: http.Header{"Retry-After": {test.header}, "Date": {"Fri, 01 Jan 2021 00:00:00 GMT"}}})
			began := time.Now()
			if err := h.await(t.Context(), "b"); err != nil || time.Since(began) > 0 {
				t.Errorf("%+v: another server was held back: %v", test, err)
			}
			if err := h.await(t.Context(), "a"); err != nil || time.Since(began) < test.want || time.Since(began) > test.want*5/4 {
				t.Errorf("%+v: waited %s: %v", test, time.Since(began), err)
			}
		})
	}
}

func TestRetryAfterHoldsTheNextRequestBack(t *testing.T) {
	asked := make(chan time.Time, 2)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		asked <- time.Now()
		w.Header().Set("Retry-After", "1")
		w.WriteHeader(http.StatusTooManyRequests)
	}))
	defer server.Close()
	client := New(nil, "")
	for range 2 {
		if err := client.Do(t.Context(), http.MethodGet, server.URL, nil, nil); Code(err) != http.StatusTooManyRequests {
			t.Fatal(err)
		}
	}
	if first, second := <-asked, <-asked; second.Sub(first) < time.Second {
		t.Errorf("asked again after %s", second.Sub(first))
	}
}
