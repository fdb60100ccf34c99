import "viewer/types.js";

declare module "viewer/types.js" {
  interface DrawnBadge {
    id: string;
    key: string | null;
    status: string | null;
    /** For a shared value, the element that gives it. */
    source: string | null;
  }
  interface DrawnNode {
    side: string | null;
    badges: DrawnBadge[];
    receives: string[];
  }
  interface DrawnGroup {
    status: string | null;
    badges: DrawnBadge[];
    receives?: string[];
  }
  interface View {
    /** What to call the two sides, if not before and after. */
    sides?: [string, string];
  }
}
