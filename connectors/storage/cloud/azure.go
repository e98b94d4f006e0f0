//go:build full

package cloud

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"os"
	"strconv"
	"strings"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/Azure/azure-sdk-for-go/sdk/azidentity"
	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob/blob"
	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob/container"

	"github.com/rowdiff/rowdiff/connectors/storage/remote"
	"github.com/rowdiff/rowdiff/stream"
)

// azure uses the SDK itself. gocloud.dev's driver rewrites every % in a name, so it
// cannot find a partition whose value is percent-encoded.
type azure struct {
	client *container.Client
	http   *http.Client
}

// OpenAzure is the Open of a remote.Store.
func OpenAzure(_ context.Context, text string, given map[string]string) (*remote.Location, error) {
	at, err := parse(text, true)
	if err != nil {
		return nil, err
	}
	o, policy, err := remote.ReadOptions(given, []string{"azure_", "azure_storage_"}, "account_name", "account_key access_key master_key",
		"sas_token sas_key", "connection_string", "client_id", "client_secret", "tenant_id authority_id", "endpoint endpoint_url",
		"use_azure_cli", "skip_signature")
	if err != nil {
		return nil, err
	}
	o["account_name"] = cmp.Or(o["account_name"], os.Getenv("AZURE_STORAGE_ACCOUNT_NAME"), os.Getenv("AZURE_STORAGE_ACCOUNT"))
	if cmp.Or(o["account_key"], o["sas_token"], o["connection_string"], o["client_secret"], o["use_azure_cli"]) == "" {
		o["account_key"] = cmp.Or(os.Getenv("AZURE_STORAGE_ACCOUNT_KEY"), os.Getenv("AZURE_STORAGE_KEY"))
		o["sas_token"] = os.Getenv("AZURE_STORAGE_SAS_TOKEN")
		if at.host == "" && o["endpoint"] == "" { // It names an account, which must not replace the one asked for.
			o["connection_string"] = os.Getenv("AZURE_STORAGE_CONNECTION_STRING")
		}
	}
	policy.Hide(o["account_key"], o["sas_token"])
	for setting := range strings.SplitSeq(o["connection_string"], ";") {
		_, v, _ := strings.Cut(setting, "=")
		policy.Hide(v)
	}
	// Offsets count the bytes as they are stored, so the transport must not decompress them.
	a := &azure{http: &http.Client{Transport: &http.Transport{Proxy: http.ProxyFromEnvironment, DisableCompression: true, MaxIdleConnsPerHost: 8}}}
	options := &container.ClientOptions{}
	options.Transport, options.Retry.MaxRetries = a.http, -1
	if a.client, err = azureClient(at, o, options); err != nil && !errors.As(err, new(*stream.ConfigError)) {
		err = unusable("Azure", "check the key, the connection string or the client's ids")
	}
	if err != nil {
		return nil, err
	}
	return at.in(a, policy), nil
}

func azureClient(at address, o remote.Options, options *container.ClientOptions) (*container.Client, error) {
	if o["connection_string"] != "" {
		return container.NewClientFromConnectionString(o["connection_string"], at.bucket, options)
	}
	account, domain, _ := strings.Cut(at.host, ".")
	if account = cmp.Or(account, o["account_name"]); account == "" && o["endpoint"] == "" {
		return nil, remote.BadOption("account_name", "is missing", "set it, or write abfss://container@account.dfs.core.windows.net/path")
	}
	domain = strings.Replace(cmp.Or(domain, "blob.core.windows.net"), "dfs.", "blob.", 1)
	url := strings.TrimSuffix(cmp.Or(o["endpoint"], "https://"+account+"."+domain), "/") + "/" + at.bucket
	unsigned, err1 := o.Flag("skip_signature")
	cli, err2 := o.Flag("use_azure_cli")
	var token azcore.TokenCredential
	err := cmp.Or(err1, err2)
	switch {
	case err != nil:
	case unsigned:
		return container.NewClientWithNoCredential(url, options)
	case o["account_key"] != "":
		key, err := container.NewSharedKeyCredential(account, o["account_key"])
		if err != nil {
			return nil, err
		}
		return container.NewClientWithSharedKeyCredential(url, key, options)
	case o["sas_token"] != "":
		return container.NewClientWithNoCredential(url+"?"+strings.TrimPrefix(o["sas_token"], "?"), options)
	case o["client_secret"] != "":
		token, err = azidentity.NewClientSecretCredential(o["tenant_id"], o["client_id"], o["client_secret"], nil)
	case cli:
		token, err = azidentity.NewAzureCLICredential(&azidentity.AzureCLICredentialOptions{TenantID: o["tenant_id"]})
	case o["client_id"] != "":
		token, err = azidentity.NewManagedIdentityCredential(&azidentity.ManagedIdentityCredentialOptions{ID: azidentity.ClientID(o["client_id"])})
	default:
		token, err = azidentity.NewDefaultAzureCredential(&azidentity.DefaultAzureCredentialOptions{TenantID: o["tenant_id"]})
	}
	if err != nil {
		return nil, err
	}
	return container.NewClient(url, token, options)
}

func (a *azure) Get(ctx context.Context, key string, span remote.Span) (*remote.Reply, error) {
	r, err := a.client.NewBlobClient(key).DownloadStream(ctx, &blob.DownloadStreamOptions{Range: blob.HTTPRange{Offset: span.Offset, Count: max(0, span.Length)}})
	if err != nil {
		return nil, explainAzure(err)
	}
	reply := &remote.Reply{Body: r.Body, Whole: r.ContentRange == nil, Version: remote.Version{Size: -1}}
	if r.ETag != nil {
		reply.Tag = string(*r.ETag)
	}
	if r.ContentRange != nil {
		_, total, _ := strings.Cut(*r.ContentRange, "/")
		if size, err := strconv.ParseInt(total, 10, 64); err == nil {
			reply.Size = size
		}
	} else if r.ContentLength != nil {
		reply.Size = *r.ContentLength
	}
	return reply, nil
}

func (a *azure) List(ctx context.Context, prefix string, token []byte) (entries []remote.Entry, next []byte, err error) {
	options := &container.ListBlobsHierarchyOptions{Prefix: &prefix}
	if token != nil {
		options.Marker = new(string(token))
	}
	page, err := a.client.NewListBlobsHierarchyPager("/", options).NextPage(ctx)
	if err != nil {
		return nil, nil, explainAzure(err)
	}
	for _, folder := range page.Segment.BlobPrefixes {
		entries = append(entries, entry(prefix, *folder.Name, true, 0))
	}
	for _, item := range page.Segment.BlobItems {
		entries = append(entries, entry(prefix, *item.Name, false, *item.Properties.ContentLength))
	}
	if page.NextMarker != nil {
		next = []byte(*page.NextMarker)
	}
	return entries, next, nil
}

func (a *azure) Close() error {
	a.http.CloseIdleConnections()
	return nil
}

func explainAzure(err error) error {
	if response := new(azcore.ResponseError); errors.As(err, &response) {
		return remote.Refused(response.StatusCode, response.ErrorCode)
	}
	return err
}
