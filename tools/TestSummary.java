import java.io.File;
import java.util.Map;
import java.util.TreeMap;
import javax.xml.parsers.DocumentBuilderFactory;
import org.w3c.dom.Element;
import org.w3c.dom.NodeList;

/** Sums up folders of Surefire reports, lists what was skipped and why, and sets the exit code. */
final class TestSummary {
  private final Map<String, Integer> skips = new TreeMap<>();
  private int passed;
  private int failed;

  private TestSummary() {}

  public static void main(String[] folders) throws Exception {
    TestSummary summary = new TestSummary();
    for (String folder : folders) {
      File[] reports = new File(folder).listFiles((parent, name) -> name.endsWith(".xml"));
      for (File report : reports == null ? new File[0] : reports) {
        summary.read(report);
      }
    }
    System.exit(summary.print() ? 0 : 1);
  }

  private void read(File report) throws Exception {
    var document = DocumentBuilderFactory.newInstance().newDocumentBuilder().parse(report);
    NodeList tests = document.getElementsByTagName("testcase");
    for (int i = 0; i < tests.getLength(); i++) {
      Element test = (Element) tests.item(i);
      if (child(test, "failure") != null || child(test, "error") != null) {
        failed++;
        System.out.println(
            "failed: " + test.getAttribute("classname") + "." + test.getAttribute("name"));
      } else if (child(test, "skipped") instanceof Element skip) {
        String reason = skip.getAttribute("message") + skip.getTextContent();
        skips.merge(reason.strip().lines().findFirst().orElse("no reason"), 1, Integer::sum);
      } else {
        passed++;
      }
    }
  }

  private boolean print() {
    skips.forEach((reason, count) -> System.out.println("skipped " + count + ": " + reason));
    int skipped = skips.values().stream().mapToInt(Integer::intValue).sum();
    System.out.println(passed + " passed, " + failed + " failed, " + skipped + " skipped");
    boolean strict = !System.getenv().getOrDefault("PYDX_STRICT", "").isEmpty();
    return passed > 0 && failed == 0 && !(strict && skipped > 0);
  }

  private static Object child(Element parent, String tag) {
    return parent.getElementsByTagName(tag).item(0);
  }
}
