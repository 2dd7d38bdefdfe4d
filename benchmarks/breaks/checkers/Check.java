// For each line of input, print the errors in the Java under the working folder, then ".".
import com.sun.source.util.JavacTask;
import java.nio.charset.StandardCharsets;
import java.nio.file.*;
import java.util.*;
import javax.tools.*;

public class Check {
  public static void main(String[] jars) throws Exception {
    var compiler = ToolProvider.getSystemJavaCompiler();
    var options = List.of(
        "-proc:none", "-Xmaxerrs", "99999", "-XDshould-stop.ifError=FLOW", "-cp", String.join(":", jars));
    for (var input = new Scanner(System.in); input.hasNextLine(); input.nextLine()) {
      var found = new DiagnosticCollector<JavaFileObject>();
      var files = compiler.getStandardFileManager(null, null, StandardCharsets.ISO_8859_1);
      var sources = Files.walk(Path.of(""))
          .filter(each -> each.toString().endsWith(".java") && !each.endsWith("module-info.java"))
          .toList();
      var units = files.getJavaFileObjectsFromPaths(sources);
      ((JavacTask) compiler.getTask(null, files, found, options, null, units)).analyze();
      for (var each : found.getDiagnostics()) {
        if (each.getKind() != Diagnostic.Kind.ERROR || each.getSource() == null) continue;
        var message = each.getMessage(null).replaceAll("\\s+", " ");
        System.out.println(String.join(
            "\t", each.getSource().getName(), "" + each.getLineNumber(), each.getCode(), message));
      }
      System.out.println(".");
    }
  }
}
