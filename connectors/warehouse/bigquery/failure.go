//go:build full

package bigquery

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"slices"
	"time"

	"golang.org/x/oauth2"
	api "google.golang.org/api/bigquery/v2"
	"google.golang.org/api/googleapi"

	"github.com/rowdiff/rowdiff/stream"
)

const (
	// patience is how long one request may take, with its reply.
	patience = 5 * time.Minute

	overLimit = "bytesBilledLimitExceeded"
	tooLarge  = "responseTooLarge"
)

// persist makes a request, which must be harmless to repeat, until it fails for good.
func persist(ctx context.Context, request func(context.Context) error) error {
	retry := stream.Retry{Times: 6, Pause: 250 * time.Millisecond}
	for failures := 1; ; failures++ {
		attempt, cancel := context.WithTimeout(ctx, patience)
		err := request(attempt)
		if cancel(); err == nil || !transient(err) {
			return err
		}
		if !retry.Again(ctx, failures, "") {
			return cmp.Or(context.Cause(ctx), err)
		}
	}
}

func transient(err error) bool {
	var (
		refusal *googleapi.Error
		token   *oauth2.RetrieveError
		network net.Error
	)
	switch {
	case errors.As(err, &refusal):
		return !because(refusal, overLimit) && (busy(refusal.Code) || because(refusal, "rateLimitExceeded"))
	case errors.As(err, &token):
		return busy(token.Response.StatusCode)
	}
	return errors.As(err, &network) || errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF)
}

func busy(status int) bool {
	return status == http.StatusTooManyRequests || status >= 500 && status != http.StatusNotImplemented
}

func because(refusal *googleapi.Error, reason string) bool {
	return slices.ContainsFunc(refusal.Errors, func(item googleapi.ErrorItem) bool { return item.Reason == reason })
}

func hasReason(err error, reason string) bool {
	refusal, ok := errors.AsType[*googleapi.Error](err)
	return ok && because(refusal, reason)
}

func hasStatus(err error, status int) bool {
	var refusal *googleapi.Error
	return errors.As(err, &refusal) && refusal.Code == status
}

// explain gives advice for what BigQuery refuses, and returns other errors as they are.
func explain(err error) error {
	var (
		refusal *googleapi.Error
		token   *oauth2.RetrieveError
	)
	switch {
	case errors.As(err, &token):
		return refusedToken(token)
	case !errors.As(err, &refusal):
		return err
	case refusal.Message == "":
		return &stream.ConnectorError{Cause: fmt.Sprintf("the server answered with HTTP status %d", refusal.Code), Fix: "check the network and any proxy, and run again"}
	}
	failure := &api.ErrorProto{Message: refusal.Message}
	if len(refusal.Errors) > 0 {
		failure.Reason = refusal.Errors[0].Reason
	}
	return advise(failure)
}

func advise(failure *api.ErrorProto) error {
	fix := "check the names and the SQL, and run again"
	switch failure.Reason {
	case overLimit:
		fix = "raise maximum_bytes_billed, or compare fewer columns or a view with fewer rows"
	case tooLarge:
		fix = "leave out the result files, the baseline and --emit, or read the rows here with --local"
	case "notFound":
		fix = "check the names, and set location to where the dataset is"
	case "accessDenied", "authError":
		fix = "give the account the roles BigQuery Job User on the project and BigQuery Data Viewer on the dataset"
	case "backendError", "internalError", "rateLimitExceeded", "quotaExceeded":
		fix = "run again later"
	}
	return &stream.ConnectorError{Cause: "BigQuery says: " + failure.Message, Fix: fix}
}
