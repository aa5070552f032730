import java.io.BufferedWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.StringJoiner;
import org.apache.flink.table.api.EnvironmentSettings;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.types.Row;
import org.apache.flink.util.CloseableIterator;

/** `Sql QUERY ROWS` runs a CREATE TABLE and a SELECT, writes the rows, and prints the seconds. */
public final class Sql {
    private Sql() {}

    public static void main(String[] arguments) throws Exception {
        String[] statements = Files.readString(Path.of(arguments[0])).split(";");
        TableEnvironment tables = TableEnvironment.create(EnvironmentSettings.inStreamingMode());
        tables.getConfig().set("parallelism.default", "1").set("pipeline.object-reuse", "true");
        tables.getConfig().set("rest.bind-address", "127.0.0.1");
        tables.executeSql(statements[0]);
        // The clock starts once the query is planned and its job submitted.
        try (CloseableIterator<Row> rows = tables.executeSql(statements[1]).collect();
                BufferedWriter out = Files.newBufferedWriter(Path.of(arguments[1]))) {
            long start = System.nanoTime();
            while (rows.hasNext()) {
                Row row = rows.next();
                StringJoiner line = new StringJoiner(",", "", "\n");
                for (int field = 0; field < row.getArity(); field++) {
                    line.add(String.valueOf(row.getField(field)));
                }
                out.write(line.toString());
            }
            System.out.println((System.nanoTime() - start) / 1e9);
        }
        System.exit(0);
    }
}
