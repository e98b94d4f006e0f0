//go:build full

package all

import (
	"github.com/rowdiff/rowdiff/connectors/cloud"
	"github.com/rowdiff/rowdiff/connectors/remote"
)

func connectClouds(s3, gcs, azure *remote.Store) {
	s3.Open, gcs.Open, azure.Open = cloud.OpenS3, cloud.OpenGCS, cloud.OpenAzure
}
