"""Writes files in Spark's old calendar. Run it here with spark-submit; these came from Spark 4.1.2."""
import glob
import shutil
import tempfile

from pyspark.sql import SparkSession

QUERY = """
select cast(t as date) d, cast(t as timestamp) ts, cast(t as timestamp_ntz) ntz, array(named_struct('d', cast(t as date))) n
from values ('0001-01-01 00:00:00'), ('1000-03-01 12:00:00.123456'), ('1582-10-04 23:59:59'),
  ('1582-10-15 00:00:00'), ('1850-06-01 01:02:03'), ('2020-01-01 00:00:00') v(t)
"""

spark = SparkSession.builder.master("local[1]").getOrCreate()
spark.conf.set("spark.sql.parquet.datetimeRebaseModeInWrite", "LEGACY")
spark.conf.set("spark.sql.parquet.int96RebaseModeInWrite", "LEGACY")
for name, zone, kind in [
    ("int96", "UTC", "INT96"),
    ("micros", "UTC", "TIMESTAMP_MICROS"),
    ("millis", "UTC", "TIMESTAMP_MILLIS"),
    ("zoned", "America/Los_Angeles", "INT96"),
]:
    spark.conf.set("spark.sql.session.timeZone", zone)
    spark.conf.set("spark.sql.parquet.outputTimestampType", kind)
    with tempfile.TemporaryDirectory() as folder:
        spark.sql(QUERY).coalesce(1).write.mode("overwrite").parquet(folder)
        shutil.copy(glob.glob(folder + "/*.parquet")[0], name + ".parquet")
