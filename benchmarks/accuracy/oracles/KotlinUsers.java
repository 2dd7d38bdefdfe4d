// Print which files use each Kotlin definition, as the Kotlin 2.0 compiler's analyser resolves them.
// Usage: java -cp "$KOTLIN_LIB/kotlin-compiler.jar" KotlinUsers.java ROOT "$KOTLIN_LIB"

import com.intellij.openapi.util.Disposer;
import com.intellij.psi.PsiElement;
import com.intellij.psi.util.PsiTreeUtil;
import java.io.File;
import java.nio.file.*;
import java.util.*;
import java.util.stream.*;
import org.jetbrains.kotlin.cli.common.config.ContentRootsKt;
import org.jetbrains.kotlin.cli.common.messages.MessageCollector;
import org.jetbrains.kotlin.cli.jvm.compiler.*;
import org.jetbrains.kotlin.cli.jvm.config.JvmContentRootsKt;
import org.jetbrains.kotlin.config.*;
import org.jetbrains.kotlin.descriptors.*;
import org.jetbrains.kotlin.psi.*;
import org.jetbrains.kotlin.resolve.*;

public class KotlinUsers {
  record Entry(String path, String symbol, String kind, Set<String> users) {
    String json() {
      return String.format(
          "{\"path\":\"%s\",\"symbol\":\"%s\",\"kind\":\"%s\",\"users\":[%s]}",
          path, symbol, kind, users.isEmpty() ? "" : '"' + String.join("\",\"", users) + '"');
    }
  }

  static final Map<String, Entry> entries = new LinkedHashMap<>();
  static final Map<PsiElement, Entry> byDeclaration = new HashMap<>();

  public static void main(String[] arguments) throws Exception {
    Path root = Path.of(arguments[0]).toRealPath();
    var environment = environment(root, arguments[1]);
    List<KtFile> files =
        environment.getSourceFiles().stream().filter(file -> !file.isScript()).toList();
    BindingContext context =
        TopDownAnalyzerFacadeForJVM.analyzeFilesWithJavaIntegration(
                environment.getProject(),
                files,
                new NoScopeRecordCliBindingTrace(environment.getProject()),
                environment.getConfiguration(),
                environment::createPackagePartProvider)
            .getBindingContext();
    for (KtFile file : files) define(relative(root, file), file.getDeclarations(), "");
    for (KtFile file : files) collect(relative(root, file), file, context);
    System.out.println(
        entries.values().stream().map(Entry::json).collect(Collectors.joining(",", "[", "]")));
    System.exit(0);
  }

  static KotlinCoreEnvironment environment(Path root, String libraries) {
    var settings = new CompilerConfiguration();
    settings.put(CommonConfigurationKeys.MODULE_NAME, "corpus");
    settings.put(CommonConfigurationKeys.MESSAGE_COLLECTOR_KEY, MessageCollector.Companion.getNONE());
    settings.put(JVMConfigurationKeys.JDK_HOME, new File(System.getProperty("java.home")));
    ContentRootsKt.addKotlinSourceRoot(settings, root.toString());
    JvmContentRootsKt.addJavaSourceRoot(settings, root.toFile());
    for (String jar : List.of("kotlin-stdlib", "kotlin-reflect", "kotlinx-coroutines-core-jvm")) {
      JvmContentRootsKt.addJvmClasspathRoot(settings, new File(libraries, jar + ".jar"));
    }
    return KotlinCoreEnvironment.createForProduction(
        Disposer.newDisposable(), settings, EnvironmentConfigFiles.JVM_CONFIG_FILES);
  }

  static String relative(Path root, KtFile file) {
    return root.relativize(Path.of(file.getVirtualFilePath())).toString();
  }

  /** Overloads share one entry. A companion's members count as its class's. */
  static void define(String path, List<? extends KtDeclaration> declarations, String prefix) {
    for (KtDeclaration each : declarations) {
      if (each instanceof KtObjectDeclaration object && object.isCompanion()) {
        define(path, object.getDeclarations(), prefix);
        continue;
      }
      boolean isType = each instanceof KtClassOrObject || each instanceof KtTypeAlias;
      boolean isMember = each instanceof KtCallableDeclaration && !(each instanceof KtConstructor);
      if (each instanceof KtEnumEntry || !(isType || isMember)) continue;
      String symbol = prefix + each.getName();
      String kind = isType || prefix.isEmpty() ? "top" : "method";
      byDeclaration.put(
          each,
          entries.computeIfAbsent(
              path + ":" + symbol, key -> new Entry(path, symbol, kind, new TreeSet<>())));
      if (each instanceof KtClassOrObject type) {
        var parameters = type.getPrimaryConstructorParameters().stream();
        define(path, parameters.filter(KtParameter::hasValOrVar).toList(), symbol + ".");
        define(path, type.getDeclarations(), symbol + ".");
      }
    }
  }

  static void collect(String user, KtFile file, BindingContext context) {
    for (var name : PsiTreeUtil.findChildrenOfType(file, KtNameReferenceExpression.class)) {
      var targets = new ArrayList<DeclarationDescriptor>();
      targets.add(context.get(BindingContext.REFERENCE_TARGET, name));
      targets.add(context.get(BindingContext.SHORT_REFERENCE_TO_COMPANION_OBJECT, name));
      var ambiguous = context.get(BindingContext.AMBIGUOUS_REFERENCE_TARGET, name);
      if (ambiguous != null) targets.addAll(ambiguous);
      for (DeclarationDescriptor target : targets) {
        // The label of a named argument leads to a parameter, which may also be a property.
        if (target == null || target instanceof ValueParameterDescriptor) continue;
        if (target instanceof ConstructorDescriptor) target = target.getContainingDeclaration();
        if (target instanceof CallableMemberDescriptor member) {
          target = DescriptorUtils.unwrapFakeOverride(member);
        }
        Entry entry = byDeclaration.get(DescriptorToSourceUtils.descriptorToDeclaration(target));
        if (entry != null && !entry.path.equals(user)) entry.users.add(user);
      }
    }
  }
}
